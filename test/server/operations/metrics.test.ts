import { expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { project } from '../../support/project.js';
import { shop, toolCall, WAYS } from './shop.js';

const LABEL = String.raw`[a-zA-Z_]\w*="(?:[^"\\\n]|\\[\\"n])*"`;
const SAMPLE = new RegExp(
  String.raw`^([a-zA-Z_:][\w:]*)(\{${LABEL}(?:,${LABEL})*\})? (-?[\d.]+(?:e[+-]?\d+)?|nan)$`,
  'i',
);

/** Holds the text to Prometheus's grammar, and gives each series' value. */
function parse(text) {
  const series = {};
  let family;
  expect(text.at(-1)).toBe('\n');
  for (const line of text.split('\n').filter((it) => it !== '' && !it.startsWith('# HELP '))) {
    const declared = /^# TYPE (\w+) (counter|gauge|histogram)$/.exec(line);
    family = declared?.[1] ?? family;
    if (declared) continue;
    expect(line).toMatch(SAMPLE);
    const [, name, labels = '', value] = SAMPLE.exec(line);
    expect(name).toMatch(new RegExp(`^${family}(_bucket|_sum|_count)?$`));
    expect(series[name + labels], line).toBeUndefined();
    series[name + labels] = Number(value);
  }
  return series;
}

test.each(WAYS)('/metrics in %s', async (_, start) => {
  const made = project(shop());
  const keys = [await made.key('--scopes', '*'), await made.key('--scopes', 'METRICS')];
  const { url } = await start(made);
  const [agent, scraper] = keys.map((key) => client(url, key));
  expect((await client(url).get('/metrics')).status).toBe(401);
  expect((await agent.get('/metrics')).status).toBe(403);
  for (const name of ['look', 'look', 'save', 'invented_1']) await agent.call(name);
  await agent.call('look', { wrong: 1 });
  await agent.send('POST', '/v1/mcp', toolCall('invented"\n2'));
  await client(url).call('invented_3');

  const { text, headers } = await scraper.get('/metrics');
  const series = parse(text);
  expect(headers.get('content-type')).toMatch(/^text\/plain; version=0\.0\.4/);
  expect(text).not.toContain('invented');
  expect(series).toMatchObject({
    'toolc_calls_total{tool="look",outcome="ok"}': 2,
    'toolc_calls_total{tool="look",outcome="unprocessable"}': 1,
    'toolc_calls_total{tool="save",outcome="ok"}': 1,
    'toolc_calls_total{tool="",outcome="not_found"}': 2,
    'toolc_call_duration_seconds_bucket{tool="look",le="+Inf"}': 3,
    'toolc_call_duration_seconds_count{tool="look"}': 3,
    'toolc_refused_requests_total{code="unauthorized"}': 2,
    'toolc_refused_requests_total{code="forbidden"}': 1,
    toolc_calls_in_flight: 0,
    process_cpu_seconds_total: expect.any(Number),
    process_resident_memory_bytes: expect.any(Number),
    nodejs_eventloop_lag_p99_seconds: expect.any(Number),
    'nodejs_heap_space_size_used_bytes{space="old"}': expect.any(Number),
  });
  expect(Object.values(series).every(Number.isFinite)).toBe(true);
  expect(text).toContain('# TYPE nodejs_gc_duration_seconds histogram');
  const buckets = Object.entries(series).flatMap(([name, value]) => (name.includes('{tool="look",le') ? [value] : []));
  expect(buckets).toEqual(buckets.toSorted());
});
