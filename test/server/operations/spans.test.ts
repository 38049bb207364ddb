import { expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { project, tool } from '../../support/project.js';
import { shop, toolCall, WAYS } from './shop.js';

// The batch waits for an hour, so spans are seen only if the server flushes them as it stops.
const SETUP = `import { appendFileSync } from 'node:fs';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
const exporter = {
  export(spans, done) {
    for (const it of spans) {
      const { name, attributes, status } = it;
      const span = { name, attributes, status, ...it.spanContext(), parent: it.parentSpanContext?.spanId };
      appendFileSync('spans', JSON.stringify(span) + '\\n');
    }
    done({ code: 0 });
  },
  shutdown: async () => {},
};
new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter, { scheduledDelayMillis: 3_600_000 })] }).register();`;

const QUERY = `import { trace } from '@opentelemetry/api';
export default async () => {
  await new Promise((resolve) => setTimeout(resolve));
  trace.getTracer('shop').startSpan('select').end();
};`;

const PARENT = 'b7ad6b7169203331';
const traceId = (digit) => String(digit).repeat(32);
const under = (digit) => ({ traceparent: `00-${traceId(digit)}-${PARENT}-01` });

test.each(WAYS)("spans reach the SDK in %s, under the caller's and above the handler's", async (_, start) => {
  const made = project({
    ...shop(),
    ...tool('query', { class: 'write' }),
    'tools/query.ts': QUERY,
    'tools/_setup.ts': SETUP,
  });
  for (const name of ['api', 'sdk-trace-node']) made.link(`@opentelemetry/${name}`);
  const key = await made.key('--scopes', '');
  const server = await start(made);
  const api = client(server.url, key);
  const first = await api.call('query', { idempotency_key: 'a' }, under(1));
  await api.send('POST', '/v1/mcp', toolCall('query'), under(2));
  await api.send('POST', '/v1/mcp', toolCall('query', {}, { ...under(3), baggage: 5 }));
  await api.call('query', { idempotency_key: 'a' }, under(4));
  await api.call('invented', {}, under(5));
  await server.stop('SIGTERM');

  const spans = made
    .read('spans')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const of = (digit) => spans.filter((span) => span.traceId === traceId(digit));
  for (const digit of [1, 2, 3]) {
    expect(of(digit)).toMatchObject([
      { name: 'select', parent: of(digit)[1]?.spanId },
      { name: 'execute_tool query', parent: PARENT, attributes: { 'gen_ai.tool.name': 'query' } },
    ]);
  }
  expect(of(1)[1].attributes['toolc.request_id']).toBe(first.headers.get('x-request-id'));
  expect(of(4)).toMatchObject([{ attributes: { 'toolc.replayed': true } }]);
  expect(of(5)).toMatchObject([
    { name: 'execute_tool', status: { code: 2 }, attributes: { 'error.type': 'not_found' } },
  ]);
});
