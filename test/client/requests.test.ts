import { expect, test, vi } from 'vitest';
import { createClient } from '../../src/client/index.js';
import { json, mock, ok, page } from './mock.js';

test.each([
  [undefined, ''],
  [{ format: 'gemini', strict: false, toolsets: [] }, '?format=gemini'],
  [{ format: 'anthropic', strict: true }, '?format=anthropic&strict=true'],
  [{ format: 'openai-responses', toolsets: ['a', 'b&c'] }, '?format=openai-responses&toolsets=a%2Cb%26c'],
])('a list with %j is passed through', async (options, query) => {
  const { client, requests } = await mock(json({ data: [{ name: 'a' }] }));
  expect(await client().listTools(options)).toEqual([{ name: 'a' }]);
  expect(requests).toMatchObject([{ method: 'GET', url: `/v1/ai/tools${query}` }]);
});

test('a call keeps the base path, and goes through the given fetch', async () => {
  const { url, client, requests } = await mock(ok);
  const spy = vi.fn(fetch);
  await client({ baseUrl: `${url}/tools/`, apiKey: 'secret\n', fetch: spy }).action('save', undefined, {
    idempotencyKey: 'k1',
  });
  expect(spy).toHaveBeenCalledOnce();
  const headers = { authorization: 'Bearer secret', 'idempotency-key': 'k1' };
  expect(requests).toMatchObject([{ method: 'POST', url: '/tools/v1/actions/save', body: '{}', headers }]);
});

test.each([
  [200, page(200)],
  [200, json({ tools: [] })],
  [404, json({ code: 'not_found', message: 'From some other server' }, 404)],
  [500, json(null, 500)],
])("a %i that is not toolc's is an error that quotes none of it", async (status, reply) => {
  const { client } = await mock(reply);
  await expect(client().call('save')).rejects.toMatchObject({
    status,
    code: 'unexpected_response',
    message: `The answer, with status ${status}, is not a toolc server's.`,
  });
});

test('an error says where to confirm', async () => {
  const body = { message: 'Confirm it.', code: 'reauth_required', request_id: 'req_1', confirm_url: '/confirm/1' };
  const { client } = await mock(json(body, 403));
  await expect(client().call('save')).rejects.toMatchObject({ code: 'reauth_required', confirmUrl: '/confirm/1' });
});

test('bad options are refused before any request', async () => {
  const { url, client, requests } = await mock(ok);
  for (const baseUrl of [undefined, '', 'localhost:8787'])
    expect(() => createClient({ baseUrl, apiKey: 'secret' })).toThrow('baseUrl must be');
  for (const apiKey of [undefined, '', 'sec\nret'])
    expect(() => createClient({ baseUrl: url, apiKey })).toThrow(/^apiKey is missing or malformed\.$/);
  for (const idempotencyKey of ['', 'a b', 'é', 'k'.repeat(256)])
    await expect(client().call('save', {}, { idempotencyKey })).rejects.toThrow('idempotencyKey must be');
  expect(requests).toEqual([]);
});
