// Requests whose answers must be the same on every host, down to their headers.
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { BODY_LIMIT } from './project.js';

const ECHO = '/v1/ai/tools/echo/call';
const textOf = (length) => JSON.stringify({ text: 'x'.repeat(length) });
const rpc = (method, params = {}, id = 1) => ({ jsonrpc: '2.0', id, method, params });
const mcp = (message, headers = {}) => ({ path: '/v1/mcp', body: JSON.stringify(message), headers });
const call = (name, input, more = {}) => rpc('tools/call', { name, arguments: input, ...more });
const keyed = (text) => ({
  path: '/v1/actions/save',
  body: JSON.stringify({ text }),
  headers: { 'idempotency-key': 'one' },
});
const scarce = { path: '/v1/me', headers: { authorization: 'Bearer key-scarce-0' } };
const stranger = { authorization: undefined };

/** In order: what each is, its status, and the request. One with a body is a POST, and a list is sent in chunks. */
export const REQUESTS = [
  ['the probe', 200, { path: '/healthz' }],
  ['readiness', 200, { path: '/readyz' }],
  ['the caller', 200, { path: '/v1/me' }],
  ['a trailing slash', 200, { path: '/v1/me/' }],
  ['HEAD', 200, { method: 'HEAD', path: '/v1/me' }],
  ['a list', 200, { path: '/v1/ai/tools?format=openai' }],
  ['a list in no format', 400, { path: '/v1/ai/tools/?format=%E2%82%AC+%zz' }],
  ['a long document', 200, { path: '/openapi.json' }],
  ['HEAD of a long document', 200, { method: 'HEAD', path: '/openapi.json' }],
  ['no credential', 401, { path: '/v1/me', headers: stranger }],
  ['a wrong credential', 401, { path: '/v1/mcp', body: '{}', headers: { authorization: 'Bearer no' } }],
  ['a rate that is spent', 429, scarce],
  ['another method', 405, { method: 'DELETE', path: ECHO }],
  ['GET on MCP', 405, { path: '/v1/mcp' }],
  ['OPTIONS', 405, { method: 'OPTIONS', path: '/v1/me' }],
  ['no such tool', 404, { path: '/v1/ai/tools/absent/call', body: '{}' }],
  ['an escaped slash in a name', 404, { path: '/v1/ai/tools/a%2Fb/call', body: '{}' }],
  ['a name that is not ASCII', 404, { path: '/v1/ai/tools/%C3%A9/call', body: '{}' }],
  ['a send tool, for a model', 404, { path: '/v1/ai/tools/mail/call', body: '{}' }],
  ['a call', 200, { path: ECHO, body: '{"text":"é 😀"}' }],
  ['a call with a trailing slash', 200, { path: `${ECHO}/`, body: '{}' }],
  ['no body', 200, { path: ECHO, body: '' }],
  ['no content type', 200, { path: ECHO, body: '{"n":1}', headers: { 'content-type': undefined } }],
  ['a byte order mark', 200, { path: ECHO, body: '\ufeff{"n":1}' }],
  ['a body in chunks', 200, { path: ECHO, body: ['{"te', 'xt":"a"}'] }],
  ['a long body', 200, { path: ECHO, body: textOf(BODY_LIMIT - 20) }],
  ['a long body in chunks', 200, { path: ECHO, body: [textOf(100_000), ' '.repeat(100_000)] }],
  ['a body over the limit', 413, { path: ECHO, body: textOf(BODY_LIMIT) }],
  ['chunks over the limit', 413, { path: ECHO, body: [textOf(BODY_LIMIT - 20), ' '.repeat(100)] }],
  ['broken JSON', 400, { path: ECHO, body: '{"text":' }],
  ['bytes that are not UTF-8', 400, { path: ECHO, body: Buffer.from('{"text":"é"}', 'latin1') }],
  ['a compressed body', 400, { path: ECHO, body: gzipSync('{}'), headers: { 'content-encoding': 'gzip' } }],
  ['an integer that would be rounded', 422, { path: ECHO, body: '{"n":9007199254740993}' }],
  ['wrong arguments', 422, { path: ECHO, body: '{"text":1,"ms":"soon"}' }],
  ['a long result', 200, { path: '/v1/actions/large', body: '{"n":400000}' }],
  ['a keyed write', 200, keyed('a')],
  ['its replay', 200, keyed('a')],
  ['its key with other arguments', 409, keyed('b')],
  ['a key with a space', 400, { ...keyed('a'), headers: { 'idempotency-key': 'a b' } }],
  ['a call to be confirmed', 403, { path: '/v1/ai/tools/erase/call', body: '{}' }],
  ['an MCP call', 200, mcp(call('echo', { n: 1 }))],
  ['an MCP list, with a trailing slash', 200, { ...mcp(rpc('tools/list')), path: '/v1/mcp/' }],
  ['a notification', 202, mcp({ jsonrpc: '2.0', method: 'notifications/initialized' })],
  ['a batch', 200, mcp([rpc('ping'), rpc('ping', {}, 2)])],
  ['an empty protocol version', 400, mcp(rpc('ping'), { 'mcp-protocol-version': '' })],
  ['progress', 200, mcp(call('wait', { text: 'same', ms: 1 }, { _meta: { progressToken: 7 } }))],
  ['a page on loopback', 200, mcp(rpc('ping'), { origin: 'http://localhost:6274' })],
  ['a foreign page', 403, mcp(rpc('ping'), { origin: 'https://other.example' })],
  ['a foreign Host', 403, mcp(rpc('ping'), { host: 'other.example' })],
  [
    'a preflight',
    204,
    {
      method: 'OPTIONS',
      path: '/v1/mcp',
      headers: { origin: 'http://localhost:6274', 'access-control-request-method': 'POST' },
    },
  ],
  ["the resource's metadata", 200, { path: '/.well-known/oauth-protected-resource/v1/mcp' }],
  ["the issuer's metadata", 200, { path: '/.well-known/oauth-authorization-server' }],
  ['a token for nothing', 400, { path: '/v1/oauth/token', body: '{}', headers: stranger }],
  ['a page, for a stranger', 303, { path: '/console', headers: stranger }],
  ['a confirmation that there is not', 404, { path: '/v1/confirm/absent', headers: { cookie: 'login=yes' } }],
  ['the console', 200, { path: '/console', headers: { cookie: 'login=yes' } }],
  ["no tenant's tools", 200, { path: '/organizations/acme/tools/' }],
  ["a tenant's tool that there is not", 404, { method: 'DELETE', path: '/tools/absent' }],
];

/** These are about the connection, which is the host's. */
const OF_TRANSPORT = ['date', 'connection', 'keep-alive', 'transfer-encoding'];

/** The answer, with what differs from run to run put in words. */
export function answerTo(site, { method = undefined, path, body = undefined, headers = {} }) {
  const { host, pathname } = new URL(site);
  const all = {
    authorization: 'Bearer key-same',
    'content-type': body === undefined ? undefined : 'application/json',
    ...headers,
  };
  const options = {
    method: method ?? (body === undefined ? 'GET' : 'POST'),
    path: pathname + path,
    headers: Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)),
    agent: false,
  };
  return new Promise((resolve, reject) => {
    const sent = request(site, options, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      const { 'content-length': length, ...rest } = response.headers;
      const named = Object.entries(rest).filter(([name]) => !OF_TRANSPORT.includes(name));
      resolve({
        status: response.statusCode,
        headers: Object.fromEntries(named.map(([name, value]) => [name, steady(String(value), host)])),
        text: steady(text, host),
        ...(options.method === 'HEAD' && { length }),
      });
    }).on('error', reject);
    for (const chunk of Array.isArray(body) ? body : []) sent.write(chunk);
    sent.end(Array.isArray(body) ? undefined : body);
  });
}

const steady = (text, host) =>
  text
    .replaceAll(host, 'HOST')
    .replaceAll(encodeURIComponent(host), 'HOST')
    .replace(/[\da-f]{8}-[\da-f-]{27}/g, 'UUID')
    .replace(/(confirm\/(?!absent)|toolc_form=|"form_token" value=")[\w-]+/g, '$1SECRET')
    // Each engine has its own words for it.
    .replace(/(The body is not JSON): (?:[^"\\]|\\.)*/, '$1');
