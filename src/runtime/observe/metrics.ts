import { CONTENT_TYPE, expose, Histogram, type Metric, type Sample } from './exposition.js';

const BUCKETS_MS = [1, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 120_000];

/** Counts in plain numbers. prom-client would add 30 ms and 10 MB to every start, and count twenty times slower. */
export class Metrics {
  readonly #tools = new Map<string, { outcomes: Map<string, { count: number }>; durations: Histogram }>();
  readonly #refusals = new Map<string, number>();

  constructor(private readonly inFlight: () => number) {}

  /** `tool` is the name of one that exists, or empty: a label must not take whatever a caller sends. */
  countCall(tool: string, outcome: string, ms: number): void {
    let counted = this.#tools.get(tool);
    if (counted === undefined) {
      counted = { outcomes: new Map(), durations: new Histogram(BUCKETS_MS) };
      this.#tools.set(tool, counted);
    }
    const counter = counted.outcomes.get(outcome);
    if (counter) counter.count++;
    else counted.outcomes.set(outcome, { count: 1 });
    counted.durations.observe(ms);
  }

  countRefusal(code: string): void {
    this.#refusals.set(code, (this.#refusals.get(code) ?? 0) + 1);
  }

  /** In Prometheus's text format. */
  async render(): Promise<{ type: string; text: string }> {
    const { processMetrics } = await import('./process-metrics.js');
    const calls = [...this.#tools].flatMap(([tool, { outcomes }]) =>
      [...outcomes].map(([outcome, { count }]): Sample => [count, { tool, outcome }]),
    );
    const durations = [...this.#tools].flatMap(([tool, it]) => it.durations.samples({ tool }));
    const refusals = [...this.#refusals].map(([code, count]): Sample => [count, { code }]);
    const metrics: Metric[] = [
      ['toolc_calls_total', 'counter', 'Calls of tools, by outcome.', calls],
      ['toolc_call_duration_seconds', 'histogram', 'How long calls took.', durations],
      ['toolc_calls_in_flight', 'gauge', 'Calls under way.', this.inFlight()],
      ['toolc_refused_requests_total', 'counter', 'Requests that were refused before they reached a tool.', refusals],
      ...(await processMetrics()),
    ];
    return { type: CONTENT_TYPE, text: metrics.map(expose).join('') };
  }
}
