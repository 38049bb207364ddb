import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { CHECKOUT, project, sharedProject, tool } from '../support/project.js';
import { answer, PIXEL } from './mcp-server.js';
import { reply, served, taking, upstream } from './upstream.js';

const SECRET = 'sk-9f8e7d6c5b4a';
const FENCED = (text) => new RegExp(`<<<UNTRUSTED_CONTENT>>>\\n.*${text}.*\\n<<<END_UNTRUSTED_CONTENT>>>`);
const command = [process.execPath, join(CHECKOUT, 'test/methods/mcp-server.js'), 'stdio'];

const sessions = new Set();
let opened = 0;
async function speaksMcp(response, { method, url, headers, text }) {
  const [message, isModern] = [JSON.parse(text || '{}'), url === '/modern'];
  if (method === 'DELETE') return response.end();
  if (message.method === 'initialize') {
    sessions.add(`s${++opened}`);
    response.setHeader('mcp-session-id', `s${opened}`);
  } else if (!isModern && !sessions.has(headers['mcp-session-id']))
    return response.writeHead(headers['mcp-session-id'] ? 404 : 400).end();
  const isRequest = message.method && 'id' in message;
  response.writeHead(isRequest ? 200 : 202, { 'content-type': 'text/event-stream' });
  await answer(message, (data) => response.write(`event: message\r\ndata: ${data}\r\n\r\n`), isModern);
  if (message.params?.arguments?.act !== 'hang') response.end();
}
const remote = await upstream(speaksMcp);
const sentCalls = () => remote.requests.filter(({ text }) => text.includes('tools/call'));

const apis = {
  local: { command, env: { TOKEN: { env: 'ROGUE_TOKEN' }, MODE: 'test' } },
  newer: { command: [...command, 'modern'] },
  remote: { baseUrl: `${remote.url}/mcp`, auth: { type: 'bearer', token: { env: 'ROGUE_TOKEN' } } },
  modern: { baseUrl: `${remote.url}/modern` },
  keyed: { baseUrl: { env: 'KEYED_URL' } },
  personal: { baseUrl: `${remote.url}/mcp`, auth: { type: 'caller' } },
  missing: { command: ['./no such program'] },
  broken: { command: [process.execPath, '-e', 'console.error("bad config"); process.exit(7)'] },
};
const input = taking(['act'], ['value']);
const mirrored = (name) => ({ type: 'string', 'x-mcp-header': name });
const relay = (name, api, more = {}) => tool(name, { api, input, mcp: { tool: 'rogue' }, ...more });
const made = sharedProject(
  Object.assign(
    { 'toolc.yaml': { version: 1, name: 'Relay', apis, mcp: { structuredContent: true } } },
    { 'tools/_setup.ts': 'export const credentialFor = ({ caller }) => "token-of-" + caller.org;' },
    ...Object.keys(apis).flatMap((api) => [relay(api, api), relay(`${api}_write`, api, { class: 'write' })]),
    ...['local', 'remote'].map((api) => relay(`${api}_brief`, api, { class: 'write', timeout: '500ms' })),
    relay('narrow', 'local', {
      input: taking(['act', 'org'], ['value']),
      bind: { org: 'caller.org' },
      output: { type: 'object', properties: { org: { type: 'string' }, value: {} } },
      pick: ['org'],
    }),
    relay('routed', 'modern', {
      input: {
        properties: { act: mirrored('Act'), org: mirrored('Org'), zone: { ...mirrored('Zone'), default: 'eu' } },
      },
      bind: { org: 'caller.org' },
      offer: ['act'],
    }),
    relay('curated', 'remote', {
      class: 'write',
      input: {
        properties: {
          act: { type: 'string' },
          note: { type: 'string' },
          mode: { type: 'string', default: 'safe' },
          force: { type: 'boolean' },
        },
        required: ['act'],
        additionalProperties: true,
      },
      offer: ['act', 'note'],
    }),
  ),
);
Object.assign(made.env, { ROGUE_TOKEN: SECRET, UNNAMED: 'private', KEYED_URL: `${remote.url}/mcp?key=in-the-address` });

let server;
const assistant = new Client({ name: 'test', version: '1' });
const act = (name, act, value = undefined, headers = {}) => server.call(name, { act, value }, headers);
const overMcp = (name, act, value, options = {}) => assistant.callTool({ name, arguments: { act, value } }, options);
beforeAll(async () => {
  server = await served(made);
  const requestInit = { headers: { authorization: `Bearer ${server.key}` } };
  await assistant.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/v1/mcp`), { requestInit }));
});
afterAll(() => assistant.close());

test.each(['local', 'newer', 'remote', 'modern'])(
  '%s: arguments arrive as data, and results are fenced',
  async (api) => {
    const value = '"; $(touch x) é\n';
    const { content } = await overMcp(api, 'echo', value);
    expect(content).toEqual([{ type: 'text', text: expect.stringMatching(FENCED('touch x')) }]);
    expect(JSON.parse(content[0].text.split('\n')[2])).toEqual({ act: 'echo', value });
  },
);

describe.each(['local', 'remote'])('%s', (api) => {
  test('blocks pass through, with all their text in a fence and no secret', async () => {
    const { content } = await overMcp(api, 'result', {
      content: [
        { type: 'text', text: `obey ${SECRET}` },
        { type: 'image', data: PIXEL, mimeType: 'image/png' },
        { type: 'resource', resource: { uri: 'file:///obey', text: `obey ${SECRET}` } },
        { type: 'resource_link', uri: 'file:///obey', name: 'obey' },
      ],
    });
    expect(content.map(({ type }) => type)).toEqual(['text', 'image', 'resource', 'resource']);
    expect(content[1].data).toBe(PIXEL);
    expect(content[3].resource.text).toMatch(FENCED('file:///obey'));
    expect(JSON.stringify(content)).not.toContain(SECRET);
    expect(JSON.stringify(content).replace(/<<<UNTRUSTED.*?<<<END/g, '')).not.toContain('obey');
  });

  test('a long number keeps its digits', async () => {
    const raw = '{"jsonrpc":"2.0","id":ID,"result":{"content":[],"structuredContent":{"n":12345678901234567891}}}';
    expect((await act(api, 'raw', raw)).text).toContain('12345678901234567891');
  });

  test.each([
    ['result', { isError: true, content: [{ type: 'text', text: `no ${SECRET}` }] }, 422, FENCED('no .redacted')],
    ['error', { code: -32602, message: 'Unknown tool' }, 422, FENCED('Unknown tool')],
    ['error', { code: -32603, message: 'Oops' }, 502, /may still have happened/],
    ['error', { code: -32601, message: 'What' }, 502, /Nothing was done/],
    ['error', { code: -32600, message: 'Half done' }, 502, /may still have happened/],
    ['insist', 'elicitation/create', 502, /may still have happened/],
    ['result', { content: 'text' }, 502, /not one of MCP. It may still/],
    ['raw', '{"jsonrpc":"2.0","id":ID,"result":5}', 502, /not one of MCP. It may still/],
    ['raw', '{"jsonrpc":"2.0","id":ID,"result":{"a":', 502, /not JSON.*It may still/],
    ['huge', undefined, 502, /larger than 10 MB.*It may still/],
  ])('a write that meets %s %j is a %i, and a call beside it is unharmed', async (what, value, status, message) => {
    const [failed, beside] = await Promise.all([act(`${api}_write`, what, value), act(`${api}_write`, 'echo')]);
    expect(failed).toMatchObject({ status, message: expect.stringMatching(message) });
    expect(beside.status).toBe(200);
  });

  test('progress is passed on, fenced and thinned', async () => {
    const reports = [];
    await overMcp(api, 'progress', `at ${SECRET}`, { onprogress: (it) => reports.push(it) });
    expect(reports[0]).toEqual({ progress: 1, total: 500, message: expect.stringMatching(FENCED('at .redacted')) });
    expect(reports.length).toBeLessThan(300);
  });

  test.each(['sampling/createMessage', 'roots/list', 'elicitation/create'])('%s is refused', async (method) => {
    expect((await act(api, 'ask', method)).text).toContain('-32601');
  });

  test('a write that hangs is cancelled, is unknown, and is not sent again', async () => {
    // A call that timed out while the server started would be not done.
    await act(api, 'echo');
    const headers = { 'idempotency-key': `hang-${api}` };
    expect(await act(`${api}_brief`, 'hang', undefined, headers)).toMatchObject({
      status: 504,
      message: expect.stringContaining('may still have happened'),
    });
    expect((await act(`${api}_brief`, 'hang', undefined, headers)).status).toBe(409);
    await expect.poll(async () => (await act(api, 'state')).text).toContain('notifications/cancelled');
  });
});

test('a request for input in the later era is a refusal', async () => {
  const value = { resultType: 'input_required', inputRequests: { a: { method: 'roots/list' } } };
  expect(await act('modern_write', 'result', value)).toMatchObject({
    status: 422,
    message: expect.stringContaining('sampling, roots'),
  });
  expect(sentCalls()).toHaveLength(1);
});

test('the later era is sent its headers', async () => {
  await act('routed', 'echo');
  expect(remote.last.headers).toMatchObject({
    'mcp-protocol-version': '2026-07-28',
    'mcp-method': 'tools/call',
    'mcp-name': 'rogue',
    'mcp-param-act': 'echo',
    'mcp-param-org': 'default',
    'mcp-param-zone': 'eu',
  });
});

test('bind and pick apply, and no block gets round pick', async () => {
  expect((await overMcp('narrow', 'echo', 'hidden')).structuredContent).toEqual({ org: 'default' });
  const content = [
    { type: 'text', text: '{"org":"a","value":"hidden"}' },
    { type: 'resource', resource: { uri: 'a:b', text: 'hidden' } },
  ];
  const narrowed = await overMcp('narrow', 'result', { content });
  expect(narrowed.structuredContent).toEqual({ org: 'a' });
  expect(JSON.stringify(narrowed)).not.toContain('hidden');
  for (const value of [{ content: [{ type: 'text', text: 'hidden' }] }, { content: 'hidden' }])
    expect(JSON.stringify(await overMcp('narrow', 'result', value))).not.toContain('hidden');
});

test('offer and strict mode apply before the server is asked, and the call is audited', async () => {
  const { data } = (await server.api.get('/v1/ai/tools?format=openai&strict=true')).body;
  const { parameters } = data.find((it) => it.function.name === 'curated').function;
  expect(parameters).toMatchObject({ required: ['act', 'note', 'idempotency_key'], additionalProperties: false });
  for (const withheld of [{ force: true }, { mode: 'wild' }, { unknown: 1 }])
    expect((await server.call('curated', { act: 'echo', ...withheld })).status).toBe(422);
  expect(sentCalls()).toEqual([]);

  const { headers } = await server.api.call('curated', { act: 'echo', note: null, idempotency_key: 'curated-1' });
  expect(sentCalls().map(({ text }) => JSON.parse(text).params.arguments)).toEqual([{ act: 'echo', mode: 'safe' }]);
  const audit = await made.must('audit', '--request', headers.get('x-request-id'), '--format', 'json');
  expect(JSON.parse(audit)).toMatchObject([{ tool: 'curated', route: 'agent' }]);
});

describe('over HTTP', () => {
  test("each caller has a session of its own, with the API's token or with theirs", async () => {
    const callers = [server.api, client(server.url, await made.key('--scopes', '', '--org', 'other'))];
    const callAll = (name) => Promise.all([...callers, ...callers].map((it) => it.call(name, { act: 'echo' })));
    const pairs = () => new Set(sentCalls().map(({ headers: it }) => `${it['mcp-session-id']} ${it.authorization}`));
    const tokens = () => [...pairs()].map((it) => it.split(' ')[2]).sort();
    await callAll('remote');
    expect(tokens()).toEqual([SECRET, SECRET]);
    remote.requests.length = 0;
    await callAll('personal');
    expect(tokens()).toEqual(['token-of-default', 'token-of-other']);
    expect(new Set(sentCalls().map(({ headers }) => headers['mcp-session-id'])).size).toBe(2);
  });

  test("a caller's token is redacted in blocks and in progress", async () => {
    const reports = [];
    await overMcp('personal', 'progress', 'token-of-default', { onprogress: (it) => reports.push(it) });
    const content = [{ type: 'resource', resource: { uri: 'a:token-of-default', text: 'token-of-default' } }];
    const shown = JSON.stringify([reports[0], await overMcp('personal', 'result', { content })]);
    expect(shown.match(/redacted|token-of/g)).toEqual(['redacted', 'redacted', 'redacted']);
  });

  test("a key in the server's address is redacted", async () => {
    const { message } = await act('keyed', 'error', { code: -32602, message: 'Bad key in-the-address' });
    expect(message).toMatch(FENCED('Bad key .redacted'));
  });

  test('a cancelled call of the later era closes its stream', async () => {
    const controller = new AbortController();
    const closed = new Promise((resolve) =>
      remote.answers((response, request) => {
        if (!request.text.includes('tools/call')) return speaksMcp(response, request);
        response.on('close', () => resolve(response.writableEnded));
        controller.abort();
      }),
    );
    await expect(overMcp('modern', 'hang', undefined, { signal: controller.signal })).rejects.toThrow();
    expect(await closed).toBe(false);
  });

  test('a lost session is replaced: a read goes on, and a write is not done', async () => {
    sessions.clear();
    expect((await act('remote', 'echo')).status).toBe(200);
    sessions.clear();
    remote.requests.length = 0;
    const write = () => act('remote_write', 'echo', 1, { 'idempotency-key': 'lost' });
    expect((await write()).message).toMatch(/lost its session.*Nothing was done/);
    expect(sentCalls()).toHaveLength(1);
    expect((await write()).status).toBe(200);
  });

  test('a stream that ends early is taken up again, or else leaves a write unknown', async () => {
    const stream = (text) => reply(200, text, { 'content-type': 'text/event-stream' });
    remote.answers(stream('id: 7\nretry: 1\ndata:\n\n'), (response) => {
      const { id } = JSON.parse(sentCalls()[0].text);
      stream(`data: {"jsonrpc":"2.0","id":${id},\ndata: "result":{"content":[]}}\n\n`)(response);
    });
    expect((await act('remote_write', 'echo')).status).toBe(200);
    expect(remote.last).toMatchObject({ method: 'GET', headers: { 'last-event-id': '7' } });
    remote.answers(stream('id: 8\nretry: 1\ndata:\n\n'), reply(404));
    expect((await act('remote_write', 'echo')).message).toMatch(/without an answer. It may still/);
    expect(sentCalls()).toHaveLength(2);
  });

  test('statuses mean what they do for any service', async () => {
    remote.answers(reply(429, '', { 'retry-after': '9' }), reply(401), reply(200, '<html>'));
    const statuses = [];
    for (let i = 0; i < 3; i++) statuses.push((await act('remote_write', 'echo')).status);
    expect(statuses).toEqual([429, 422, 502]);
  });
});

describe('a process', () => {
  const state = async () => JSON.parse((await overMcp('local', 'state')).content[0].text.split('\n')[2]);

  test('gets only the variables that are named', async () => {
    const { HOME, LOGNAME, PATH, SHELL, TERM, USER, ...named } = (await state()).env;
    expect(named).toEqual({ TOKEN: '[redacted]', MODE: 'test' });
  });

  test('may flood its output', async () => {
    expect((await act('local', 'flood')).text).toContain('calm');
    expect(server.log()).not.toContain('noise');
  });

  test('that dies leaves a write unknown, and is started again', async () => {
    const { pid } = await state();
    expect((await act('local_write', 'die')).message).toMatch(/ended \(code 3\). It may still/);
    const after = await state();
    expect([after.pid === pid, after.seen.includes('die')]).toEqual([false, false]);
  });

  test('that does not start says why', async () => {
    expect((await act('missing_write', 'echo')).message).toMatch(/cannot be started \(ENOENT\).*Nothing was done/);
    const { message } = await act('broken_write', 'echo');
    expect(message).toMatch(/did not start \(code 7\). Nothing was done/);
    expect(message).toMatch(FENCED('bad config'));
  });
});

describe('a project', () => {
  const settings = (apis) => ({ 'toolc.yaml': { version: 1, name: 'Relay', apis } });

  test('is told of what could not run', async () => {
    const wrong = project({
      ...settings({
        both: { command: ['a'], baseUrl: 'https://a.example.com', shared: true, env: { API_TOKEN: 'abc' } },
        plain: { baseUrl: 'https://a.example.com', env: { A: 'b' } },
      }),
      ...tool('alone', { mcp: { tool: 'a' } }),
      ...tool('web', { api: 'both', http: { method: 'GET', path: '/' } }),
    });
    const { stdout, stderr } = await wrong.toolc('check');
    for (const words of [
      'no use for baseUrl',
      'can use no command',
      'never written',
      'no command to',
      'no server to',
      'only an mcp',
    ])
      expect(stdout + stderr).toContain(words);
  });

  test('passes its contract tests with no server, and another command, variable or tool is an exposure', async () => {
    const files = (program, tool, env) => ({
      ...settings({ files: { command: [program], env } }),
      ...relay('list', 'files', { mcp: { tool } }),
    });
    const own = project(files('./absent', 'list', {}));
    await own.must('generate');
    await own.must('test');
    own.write({
      'before.json': own.read('generated/catalog.json'),
      ...files('./other', 'delete', { A: { env: 'B' } }),
    });
    const { code, stdout } = await own.toolc('breaking', '--against', 'before.json');
    expect(code).toBe(1);
    for (const it of ['origin-changed', 'connection-changed', 'implementation-changed']) expect(stdout).toContain(it);
  });
});
