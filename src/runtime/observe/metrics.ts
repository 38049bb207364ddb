import type { Metric, Registry } from 'prom-client';

const BUCKETS_MS = [1, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 120_000];

interface ToolFigures {
  outcomes: Map<string, { count: number }>;
  /** How many calls fell in each bucket, and beyond the last. */
  buckets: number[];
  totalMs: number;
}

interface Sample {
  labels: Record<string, string | number>;
  value: number;
  metricName?: string;
}

/** Counts in plain numbers, since prom-client's own counters cost a tenth of a quick call. It is loaded to render them. */
export class Metrics {
  readonly #tools = new Map<string, ToolFigures>();
  readonly #refusals = new Map<string, number>();
  #registry: Promise<Registry> | undefined;

  constructor(private readonly inFlight: () => number) {}

  /** `tool` is the name of one that exists, or empty: a label must not take whatever a caller sends. */
  countCall(tool: string, outcome: string, ms: number): void {
    let figures = this.#tools.get(tool);
    if (figures === undefined) {
      figures = { outcomes: new Map(), buckets: new Array(BUCKETS_MS.length + 1).fill(0), totalMs: 0 };
      this.#tools.set(tool, figures);
    }
    const counter = figures.outcomes.get(outcome);
    if (counter) counter.count++;
    else figures.outcomes.set(outcome, { count: 1 });
    let bucket = 0;
    while (ms > (BUCKETS_MS[bucket] ?? Number.POSITIVE_INFINITY)) bucket++;
    (figures.buckets[bucket] as number)++;
    figures.totalMs += ms;
  }

  countRefusal(code: string): void {
    this.#refusals.set(code, (this.#refusals.get(code) ?? 0) + 1);
  }

  /** In Prometheus's text format. */
  async render(): Promise<{ type: string; text: string }> {
    this.#registry ??= this.#register();
    const registry = await this.#registry;
    return { type: registry.contentType, text: await registry.metrics() };
  }

  async #register(): Promise<Registry> {
    const { Registry, collectDefaultMetrics } = (await import('prom-client')).default;
    const register = new Registry();
    const add = (name: string, type: string, help: string, samples: () => Sample[]) =>
      register.registerMetric({
        name,
        get: async () => ({ name, type, help, values: samples() }),
      } as unknown as Metric);
    add('toolc_calls_total', 'counter', 'Calls of tools, by outcome.', () =>
      [...this.#tools].flatMap(([tool, { outcomes }]) =>
        [...outcomes].map(([outcome, { count }]) => ({ labels: { tool, outcome }, value: count })),
      ),
    );
    add('toolc_call_duration_seconds', 'histogram', 'How long calls took.', () =>
      [...this.#tools].flatMap(([tool, it]) => histogram(tool, it)),
    );
    add('toolc_calls_in_flight', 'gauge', 'Calls under way.', () => [{ labels: {}, value: this.inFlight() }]);
    add('toolc_refused_requests_total', 'counter', 'Requests that were refused before they reached a tool.', () =>
      [...this.#refusals].map(([code, value]) => ({ labels: { code }, value })),
    );
    collectDefaultMetrics({ register });
    return register;
  }
}

function histogram(tool: string, { buckets, totalMs }: ToolFigures): Sample[] {
  const sample = (part: string, value: number, labels = {}) => ({
    metricName: `toolc_call_duration_seconds_${part}`,
    labels: { tool, ...labels },
    value,
  });
  let total = 0;
  const cumulative = buckets.map((count, index) => {
    total += count;
    return sample('bucket', total, { le: index < BUCKETS_MS.length ? (BUCKETS_MS[index] as number) / 1000 : '+Inf' });
  });
  return [...cumulative, sample('sum', totalMs / 1000), sample('count', total)];
}
