import { median } from './sample.js';

export type Target = { atMost: number } | { atLeast: number };

const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/** Prints measurements as they come, and keeps the score. */
export class Report {
  met = 0;
  missed = 0;

  /** One line: a figure, or the median and range of samples, beside its target if it has one. */
  add(label: string, measured: number | number[], unit: string, target?: Target): void {
    const samples = [measured].flat();
    const value = median(samples);
    const range = `[${digits.format(Math.min(...samples))} to ${digits.format(Math.max(...samples))}]`;
    const columns = [
      label.padEnd(48),
      digits.format(value).padStart(8),
      unit.padEnd(8),
      (samples.length > 1 ? range : '').padEnd(20),
      target ? this.#judge(value, target) : '',
    ];
    console.log(`  ${columns.join(' ')}`.trimEnd());
  }

  /** How many times one median is another. */
  ratio(label: string, samples: number[], baseline: number[], target?: Target): void {
    this.add(label, median(samples) / median(baseline), 'times', target);
  }

  #judge(value: number, target: Target): string {
    const [isMet, wording] =
      'atMost' in target
        ? [value <= target.atMost, `at most ${target.atMost}`]
        : [value >= target.atLeast, `at least ${target.atLeast}`];
    this[isMet ? 'met' : 'missed']++;
    return `${wording}: ${isMet ? 'met' : 'MISSED'}`;
  }
}
