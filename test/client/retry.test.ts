import { describe, expect, test, vi } from 'vitest';
import { cutShort, hangUp, json, mock, ok, page, refusal } from './mock.js';

const KEYED = { idempotencyKey: 'k1' };
const limited = (retryAfter) => refusal(429, 'rate_limit_exceeded', { 'retry-after': retryAfter });

test.each([
  ['a 429', limited('0')],
  ['a 429 with an unreadable Retry-After', limited('soon')],
  ['a 429 with a date that has passed', limited(new Date(0).toUTCString())],
  ["a proxy's 429", page(429)],
  ["toolc's 503", refusal(503, 'service_unavailable')],
])('after %s nothing ran, so a call without a key is repeated', async (_, reply) => {
  const { client, requests } = await mock(reply, ok);
  expect((await client().call('save', { n: 1 })).result).toBe(1);
  expect(requests.map(({ body }) => body)).toEqual(['{"n":1}', '{"n":1}']);
});

test('a call that a person refused is not repeated, and the model is told', async () => {
  const { client, requests } = await mock(refusal(403, 'confirmation_refused'));
  await expect(client().call('save', {}, KEYED)).rejects.toMatchObject({ status: 403, code: 'confirmation_refused' });
  expect(requests).toHaveLength(1);
  expect(await client().answer({ id: 'a', name: 'save', arguments: '{}' })).toEqual({
    text: 'confirmation_refused: No.',
    isError: true,
  });
});

test('Retry-After is waited for', async () => {
  const { client, requests } = await mock(limited('1'), ok);
  await client({ maxRetryDelayMs: undefined }).call('save');
  expect(requests[1].at - requests[0].at).toBeGreaterThan(990);
});

test.each(['3600', new Date(Date.now() + 3_600_000).toUTCString()])(
  'a Retry-After beyond the longest wait throws at once (%#)',
  async (retryAfter) => {
    const { client, requests } = await mock(limited(retryAfter));
    const error = await client({ maxRetryDelayMs: undefined })
      .call('save')
      .catch((thrown) => thrown);
    expect(error).toMatchObject({ status: 429, code: 'rate_limit_exceeded' });
    expect(error.retryAfterMs).toBeGreaterThan(3_000_000);
    expect(requests).toHaveLength(1);
  },
);

test.each([
  [undefined, 4],
  [0, 1],
])('with maxRetries of %s there are %i attempts', async (maxRetries, attempts) => {
  const { client, requests } = await mock(limited('0'));
  await expect(client({ maxRetries }).call('save')).rejects.toMatchObject({ status: 429 });
  expect(requests).toHaveLength(attempts);
});

describe.each([
  ['a broken connection', hangUp, 'connection_failed'],
  ['an answer cut short', cutShort, 'connection_failed'],
  ['a 502', refusal(502, 'upstream_error'), 'upstream_error'],
  ['a 504', refusal(504, 'timeout'), 'timeout'],
  ["a proxy's 503", page(503), 'unexpected_response'],
])('after %s', (_, reply, code) => {
  test.each([{}, { idempotency_key: null }, { idempotency_key: '' }, { note: { idempotency_key: 'k1' } }])(
    'a call with %j has no key, and is not repeated',
    async (args) => {
      const { client, requests } = await mock(reply, ok);
      await expect(client().call('save', args)).rejects.toMatchObject({ code });
      expect(requests).toHaveLength(1);
    },
  );

  test('a call is repeated under its key', async () => {
    const { client, requests } = await mock(reply, ok);
    await client().action('save', {}, KEYED);
    expect(requests.map(({ headers }) => headers['idempotency-key'])).toEqual(['k1', 'k1']);
  });

  test("a model's call is repeated under the key in its arguments", async () => {
    const { client } = await mock(reply, ok);
    const call = { id: 'call_0', name: 'save', arguments: '{"idempotency_key":"k1"}' };
    expect(await client().answer(call)).toEqual({ text: 'done', isError: false });
  });

  test('a list is repeated', async () => {
    const { client } = await mock(reply, json({ data: [] }));
    expect(await client().listTools()).toEqual([]);
  });
});

test('a repeat waits for the first call to finish', async () => {
  const running = refusal(409, 'tool_call_in_progress');
  const { client, requests } = await mock(hangUp, running, running, ok);
  expect((await client().call('save', {}, KEYED)).result).toBe(1);
  expect(requests).toHaveLength(4);
});

test.each([
  [401, 'unauthorized'],
  [409, 'idempotency_outcome_unknown'],
  [409, 'idempotency_key_reused'],
  [422, 'unprocessable'],
  [500, 'internal_error'],
])('%i %s is final, even under a key', async (status, code) => {
  const { client, requests } = await mock(refusal(status, code), ok);
  await expect(client().call('save', {}, KEYED)).rejects.toMatchObject({ status, code });
  expect(requests).toHaveLength(1);
});

test('a call that may have run is not reported as one that did not', async () => {
  const { client } = await mock(hangUp, limited('0'));
  const doubt = { status: 0, code: 'connection_failed', message: expect.stringContaining('may still have run') };
  await expect(client().call('save', {}, KEYED)).rejects.toMatchObject(doubt);
});

test.each([
  ['a request', () => {}],
  ['a wait', limited('50')],
])('a signal ends %s with its reason', async (_, reply) => {
  const { client, requests } = await mock(reply, ok);
  const controller = new AbortController();
  const reason = new Error('Stopped');
  const calling = client({ maxRetryDelayMs: undefined }).call('save', {}, { ...KEYED, signal: controller.signal });
  await vi.waitUntil(() => requests.length > 0, 10_000);
  setTimeout(() => controller.abort(reason), 100);
  await expect(calling).rejects.toBe(reason);
  expect(performance.now() - requests[0].at).toBeLessThan(20_000);
  expect(requests).toHaveLength(1);
});
