import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { promisify } from 'node:util';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { contractSuite } from '../../src/contract/index.js';
import { sharedProject, tool } from '../support/project.js';

const input = {
  type: 'object',
  properties: { n: { type: 'integer', minimum: 0, maximum: 9 }, text: { type: 'string' } },
};
const output = { type: 'object', properties: { said: { type: 'string' } }, required: ['said'] };
const common = { scopes: ['A'], input, output, examples: [{ input: { n: 3, text: "it's" }, output: { said: 'hi' } }] };
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'faults', scopes: { A: 'A', B: 'B' } },
  ...tool(
    'look',
    { ...common, resource: 'looks://at{?n,text}' },
    '({ n, text = "" }) => (n === 9 ? {} : { said: text })',
  ),
  ...tool('save', { ...common, class: 'write' }),
  ...tool('mail', { ...common, class: 'send' }),
});
let catalog;
beforeAll(async () => {
  await made.must('generate');
  catalog = JSON.parse(made.read('generated/catalog.json'));
});

async function run(name, check, options = {}, handler = ({ text = '' }) => ({ said: text })) {
  const suite = contractSuite({ catalog, handlers: { look: async () => ({ default: handler }) } }, options);
  onTestFinished(() => suite.close());
  return suite.checks.find((it) => it.tool === name && it.check === check).run();
}

/** A server whose answers are changed on their way out. */
const answering = (edit) => async (url, init) => {
  const response = await fetch(url, init);
  const answer = { status: response.status, body: await response.json() };
  edit(answer, { url, sent: JSON.parse(init.body ?? 'null') });
  return Response.json(answer.body, { status: answer.status, headers: response.headers });
};
const refusal = { status: 422, body: { code: 'unprocessable', message: 'Invalid arguments: n is wrong.' } };
const success = { status: 200, body: { data: {} } };
const when = (applies, instead) =>
  answering((answer, request) => applies(answer, request) && Object.assign(answer, instead));
const listing = (edit) => answering(({ body }, { url }) => url.includes('/v1/ai/tools?') && edit(body.data, url));

const FAULTS = [
  ['examples', 'look', /output schema/, { n: 3, text: "it's" }, fetch, ({ n }) => (n === 3 ? {} : { said: '' })],
  ['output', 'look', /output schema/, { n: 9 }, fetch, ({ n }) => (n === 9 ? {} : { said: '' })],
  ['valid-input', 'save', /were refused/, { n: 9 }, when((_, { sent }) => sent.n === 9, refusal)],
  ['invalid-input', 'save', /must be a 422/, { n: 10 }, when((_, { sent }) => sent.n === 10, success)],
  ['credential', 'look', /must be a 401/, ['not', 'arguments'], when(({ status }) => status === 401, refusal)],
  ['scope', 'look', /without A/, ['not', 'arguments'], when(({ status }) => status === 403, refusal)],
  ['list-equals-call', 'look', /not shown it/, ['not', 'arguments'], listing((items) => items.splice(0))],
  ['hidden', 'mail', /is in a list/, undefined, listing((items) => items.push({ name: 'mail' }))],
  ['modes', 'mail', /is listed/, undefined, listing((items) => items.push({ name: 'mail' }))],
  ...[{ tools: [{ name: 'mail' }] }, { more: ['mail: Mails.'] }, { signatures: '{\n  mail(): Promise<void>;\n}' }].map(
    (result) => [
      'modes',
      'mail',
      /a search finds it/,
      { query: 'mail' },
      when((_, { sent }) => sent?.query, { body: { data: { result } } }),
    ],
  ),
  ...[
    ['mail', /call_write_tool reaches it/, refusal],
    ['save', /call_write_tool does not reach it/, { status: 404, body: { code: 'not_found' } }],
  ].map(([name, message, instead]) => [
    'modes',
    name,
    message,
    expect.objectContaining({ name }),
    when((_, { url, sent }) => url.includes('call_write_tool') && sent.name === name, instead),
  ]),
  [
    'modes',
    'mail',
    /run_code reaches it/,
    { code: expect.stringContaining('"mail"') },
    when((_, { sent }) => sent?.code?.includes('"mail"'), { body: { data: { result: 'outcome=unprocessable' } } }),
  ],
  [
    'dialects',
    'look',
    /would refuse the openai-strict/,
    undefined,
    listing((items, url) => {
      for (const item of url.includes('strict') ? items : []) (item.function ?? item).parameters.required = [];
    }),
  ],
  [
    'idempotency',
    'save',
    /ran again/,
    {},
    (url, init) => fetch(url, { ...init, headers: { ...init.headers, 'idempotency-key': randomUUID() } }),
  ],
  [
    'fence',
    'look',
    /leave its fence/,
    {},
    answering(({ body: { data } }) => {
      if (data) data.result_text = data.result_text.replaceAll('\\u003c', '<');
    }),
  ],
  ...[
    [/is not listed/, ({ body }) => body.result?.resourceTemplates?.length > 0, { result: { resourceTemplates: [] } }],
    [/A call succeeds/, ({ body }) => body.result?.contents, { error: { code: -32002 } }],
    [/must not find/, ({ body }) => body.error?.code === -32002, { error: { code: -32603 } }],
  ].map(([message, applies, body]) => ['resource', 'look', message, undefined, when(applies, { body })]),
  [
    'resource',
    'look',
    /does not give the tool/,
    undefined,
    (url, init) =>
      fetch(url, { ...init, body: init.body.replace(/"looks:[^"]*"/, '"looks://at?n=1"') }).then(
        async (it) => new Response((await it.text()).replace('looks://at?n=1', JSON.parse(init.body).params?.uri), it),
      ),
  ],
  [
    'openapi',
    'look',
    /does not fit/,
    ['not', 'arguments'],
    answering(({ status, body }) => status === 422 && delete body.code),
  ],
];

test.for(FAULTS)(
  '%s passes on a sound server, and catches its fault',
  async ([check, name, message, input, faulty, handler]) => {
    expect(await run(name, check)).toMatchObject({ status: 'passed' });
    expect(await run(name, check, { fetch: faulty, seed: 7 }, handler)).toEqual({
      tool: name,
      check,
      status: 'failed',
      message: expect.stringMatching(message),
      input,
      seed: 7,
      key: expect.stringContaining('keys create'),
      curl: expect.stringMatching(/^curl 'http:\/\/127\.0\.0\.1:8787\//),
      ...(check === 'credential' && { key: undefined }),
    });
  },
);

test.for(['examples', 'output'])('%s is skipped when the handler only refuses', async (check) => {
  const refusing = when(() => true, { status: 422, body: { code: 'unprocessable', message: 'No such thing.' } });
  expect(await run('look', check, { fetch: refusing })).toMatchObject({ status: 'skipped' });
});

test('answers of the wrong shape fail a check, and do not end the run', async () => {
  const empty = when(() => true, { status: 200, body: {} });
  expect(await run('look', 'fence', { fetch: empty })).toMatchObject({ status: 'failed' });
  expect(await run('mail', 'hidden', { fetch: listing((items) => items.push(null)) })).toMatchObject({
    status: 'failed',
  });
});

const shell = async (line, key) =>
  (await promisify(execFile)('sh', ['-c', line], { env: { ...process.env, TOOLC_API_KEY: key } })).stdout;

test('the key and curl lines of a failure in process repeat it on toolc serve', async () => {
  const { url } = await made.serve();
  const repeat = async ({ key, curl }) => {
    const minted = await made.run('sh', ['-c', key.replace('npx toolc', 'node node_modules/toolc/dist/cli/main.js')]);
    expect(minted.code, minted.stderr).toBe(0);
    return JSON.parse(await shell(curl.replace('http://127.0.0.1:8787', url), minted.stdout.trim()));
  };
  const boundary = await run('look', 'output', {}, ({ n }) => (n === 9 ? {} : { said: '' }));
  expect((await repeat(boundary)).code).toMatch(/internal/);
  const open = when(({ status }) => status === 403, refusal);
  expect((await repeat(await run('look', 'scope', { fetch: open }))).code).toBe('forbidden');
  const bare = await run('look', 'list-equals-call', { fetch: when(({ status }) => status === 403, refusal) });
  expect((await repeat(bare)).code).toBe('forbidden');
});

test('against a URL, the curl line sends the same request again and holds no key', async () => {
  const apiKey = await made.key('--scopes', 'A');
  const { url: real } = await made.serve();
  const seen = [];
  // It takes any key for a good one, and fails on an apostrophe.
  const proxy = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString() || undefined;
    seen.push([request.url, request.headers.authorization, body]);
    const headers = {
      'content-type': 'application/json',
      ...(request.headers.authorization && { authorization: `Bearer ${apiKey}` }),
    };
    const answer = await fetch(real + request.url, { method: request.method, headers, body });
    response.writeHead(body?.includes("'") ? 500 : answer.status).end(await answer.text());
  }).listen(0, '127.0.0.1');
  onTestFinished(() => proxy.close().closeAllConnections());
  await once(proxy, 'listening');

  for (const check of ['examples', 'credential']) {
    const { curl } = await run('look', check, { url: `http://127.0.0.1:${proxy.address().port}`, apiKey });
    expect(curl).not.toContain(apiKey);
    const [failing] = seen.splice(0).slice(-1);
    await shell(curl, apiKey);
    expect(seen).toEqual([failing]);
  }
});
