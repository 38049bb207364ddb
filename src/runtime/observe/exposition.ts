// Prometheus's text format. Labels hold names of tools, codes and V8's words, none of which needs more escaping than JSON's.

export const CONTENT_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

type Labels = Record<string, string | number>;
export type Sample = [value: number, labels?: Labels, suffix?: string];
export type Metric = [name: string, type: 'counter' | 'gauge' | 'histogram', help: string, samples: number | Sample[]];

export function expose([name, type, help, samples]: Metric): string {
  const lines = (typeof samples === 'number' ? [[samples] as Sample] : samples).map(([value, labels, suffix = '']) => {
    const pairs = Object.entries(labels ?? {}).map(([label, it]) => `${label}=${JSON.stringify(String(it))}`);
    return `${name}${suffix}${pairs.length > 0 ? `{${pairs}}` : ''} ${value}\n`;
  });
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join('')}`;
}

/** Takes milliseconds, and gives seconds. */
export class Histogram {
  /** How many fell in each bucket, and beyond the last. */
  readonly #counts: number[];
  #totalMs = 0;

  constructor(private readonly boundsMs: readonly number[]) {
    this.#counts = new Array(boundsMs.length + 1).fill(0);
  }

  observe(ms: number): void {
    let bucket = 0;
    while (ms > (this.boundsMs[bucket] ?? Number.POSITIVE_INFINITY)) bucket++;
    (this.#counts[bucket] as number)++;
    this.#totalMs += ms;
  }

  samples(labels: Labels): Sample[] {
    let total = 0;
    const buckets = this.#counts.map((count, index): Sample => {
      total += count;
      const bound = this.boundsMs[index];
      return [total, { ...labels, le: bound === undefined ? '+Inf' : bound / 1000 }, '_bucket'];
    });
    return [...buckets, [this.#totalMs / 1000, labels, '_sum'], [total, labels, '_count']];
  }
}
