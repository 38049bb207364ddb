import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { createClient } from '../../src/client/index.js';

/** A server that meets each request with the next of `replies`, and with the last from then on. */
export async function mock(...replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: await text(request), at: performance.now() };
    requests.push(seen);
    (replies[requests.length - 1] ?? replies.at(-1))(response, seen);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const client = (options = {}) => createClient({ baseUrl: url, apiKey: 'secret', maxRetryDelayMs: 5, ...options });
  return { url, requests, client };
}

export const json =
  (body, status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

export const ok = json({ data: { name: 'save', result: 1, result_text: 'done', untrusted: false } });

export const refusal = (status, code, headers = {}) =>
  json({ error: 'Refused', message: 'No.', code, request_id: 'req_1' }, status, headers);

/** What a proxy in front of the server answers. */
export const page = (status) => (response) => response.writeHead(status).end('<h1>Proxy</h1>');

export const hangUp = (response) => response.destroy();

export const cutShort = (response) =>
  response.writeHead(200, { 'content-length': 100 }).write('{"data":', () => response.destroy());

export const chatCall = (id, name, args) => ({
  id,
  type: 'function',
  function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
});
