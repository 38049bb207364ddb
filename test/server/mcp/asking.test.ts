import { randomUUID } from 'node:crypto';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldStdioTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import fc from 'fast-check';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { client } from '../../support/http.js';
import { person } from '../../support/oauth.js';
import { CLI, sharedProject, tool, typecheck } from '../../support/project.js';

const HELP = `
import { appendFileSync } from 'node:fs';
export const note = (id: string, what: string) => appendFileSync(new URL('../runs', import.meta.url), id + ' ' + what + '\\n');
export const SEAT = {
  key: 'seat',
  message: 'Which seat?',
  schema: {
    type: 'object',
    properties: { seat: { type: 'string', enum: ['aisle', 'window'] }, bags: { type: 'integer', maximum: 3 } },
    required: ['seat'],
  },
} as const;
`;
const input = {
  type: 'object',
  properties: { id: { type: 'string' }, tier: { type: 'string', default: 'plain' } },
  required: ['id'],
};
const made = (() => {
  const asking = (name, definition, body) => ({
    ...tool(name, { input, ...definition }),
    [`tools/${name}.ts`]: `import type { Handler } from '../generated/types.js';
      import { note, SEAT } from './_help.js';
      const handler: Handler<'${name}'> = async ({ id }, context) => { ${body} };
      export default handler;`,
  });
  const write = { class: 'write', scopes: ['BOOK'] };
  const BOOK = `const answer = await context.ask(SEAT);
    if (answer.action === 'accept') note(id, answer.content.seat satisfies 'aisle' | 'window');
    return answer;`;
  return sharedProject({
    'toolc.yaml': { version: 1, name: 'air', scopes: { BOOK: 'Book' }, oauth: {}, roles: { admin: ['BOOK'] } },
    'tools/_help.ts': HELP,
    'prompts/trip.yaml': {
      name: 'trip',
      description: 'Plans a trip.',
      scopes: [],
      messages: [{ resource: 'seats://out' }, { resource: 'seats://back' }],
    },
    ...asking(
      'look',
      { resource: 'seats://{id}' },
      'return context.ask({ ...SEAT, message: `Which seat for ${id}?` });',
    ),
    ...asking('book', write, BOOK),
    ...asking('book_confirmed', { ...write, confirm: true }, BOOK),
    ...asking('peek_confirmed', { confirm: true }, BOOK),
    ...asking('hold', write, "note(id, 'held'); return 'held';"),
    ...asking('hold_and_book', write, "await context.call('hold', { id }); return context.call('book', { id });"),
    ...asking('pay', { ...write, confirm: true }, "return 'paid';"),
    ...asking(
      'book_and_pay',
      write,
      "await context.ask(SEAT); await context.call('hold', { id }); return context.call('pay', { id });",
    ),
    ...asking(
      'book_and_check',
      write,
      "await context.ask(SEAT); await context.call('hold', { id }); return context.ask({ key: 'sure', message: 'Sure?' });",
    ),
    ...asking(
      'twice',
      {},
      "return [await context.ask({ message: 'Sure?' }), await context.ask({ message: 'Sure?' })];",
    ),
    ...asking('restless', {}, "return context.ask({ key: 'k', message: crypto.randomUUID() });"),
    ...asking('polite', {}, 'return context.canAsk();'),
    ...asking(
      'nested',
      {},
      "return context.ask({ message: 'Where?', schema: { type: 'object', properties: { at: { type: 'object' as never } } } });",
    ),
    ...asking(
      'together',
      {},
      `const messages = [{ role: 'user' as const, content: { type: 'text' as const, text: 'Hello' } }];
       return Promise.all([context.ask(SEAT), context.sample({ messages, maxTokens: 9 }), context.roots()]);`,
    ),
  });
})();

let servers;
let key;
let otherKey;
beforeAll(async () => {
  made.write({ runs: '' });
  await made.must('generate');
  key = await made.key('--scopes', 'BOOK', '--rate', '100000');
  [otherKey, ...servers] = await Promise.all([made.key('--scopes', 'BOOK'), made.serve(), made.serve()]);
});

const runsOf = (id) =>
  made
    .read('runs')
    .split('\n')
    .flatMap((it) => (it.startsWith(`${id} `) ? it.slice(id.length + 1) : []));
const accept = (content) => ({ action: 'accept', content });
const AISLE = accept({ seat: 'aisle' });
const unfenced = (text) => JSON.parse(text.split('\n').at(-2));
const dataOf = (result) => unfenced(result.content[0].text);
const ALL = { elicitation: {}, sampling: {}, roots: {} };

let turn = 0;
/** Each request goes to the other replica. */
async function send(params, { as = key, can = ALL, headers = {}, query = '', to = servers[turn++ % 2] } = {}) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': can,
  };
  const { status, body } = await client(to.url, as).send(
    'POST',
    `/v1/mcp${query}`,
    { jsonrpc: '2.0', id: turn, method: 'tools/call', params: { ...params, _meta } },
    { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': params.name, ...headers },
  );
  return { status, ...body };
}

/** Makes a call, and gives the request that answers its question. */
async function begin(name, args = {}, options = {}) {
  const id = args.id ?? randomUUID();
  const params = { name, arguments: { id, ...args } };
  const { result } = await send(params, options);
  expect(result.resultType, JSON.stringify(result)).toBe('input_required');
  return { id, result, next: { ...params, requestState: result.requestState, inputResponses: { seat: AISLE } } };
}

describe('rounds', () => {
  test('one replica asks and another is answered; a replayed last round writes once', async () => {
    const { id, result, next } = await begin('book');
    expect(result.inputRequests.seat).toMatchObject({
      method: 'elicitation/create',
      params: { message: 'Which seat?' },
    });
    expect(runsOf(id)).toEqual([]);
    await Promise.all([send(next), send(next), send(next)]);
    const changed = { ...next, inputResponses: { seat: accept({ seat: 'window' }) } };
    expect(dataOf((await send(changed, { headers: { 'idempotency-key': 'another' } })).result)).toEqual(AISLE);
    expect(runsOf(id)).toEqual(['aisle']);
  });

  test.each(['argument', 'header'])('a retry from the start with the key as its %s gets the result', async (place) => {
    const [args, options] =
      place === 'header'
        ? [{}, { headers: { 'idempotency-key': randomUUID() } }]
        : [{ idempotency_key: randomUUID() }, {}];
    const { id, next } = await begin('book', args, options);
    await send(next, options);
    expect(dataOf((await send({ name: 'book', arguments: next.arguments }, options)).result)).toEqual(AISLE);
    expect(runsOf(id)).toEqual(['aisle']);
  });

  test('a state opens for no other caller, tool or arguments, and every refusal is the same', async () => {
    const { id, next } = await begin('book');
    const refusals = await Promise.all([
      send(next, { as: otherKey }),
      send({ ...next, name: 'hold' }),
      send({ ...next, name: 'no_such_tool' }),
      send({ ...next, arguments: { id, tier: 'first' } }),
      ...['', 'x', 7, null, {}].map((requestState) => send({ ...next, requestState })),
    ]);
    for (const { error } of refusals) expect(error).toEqual({ code: -32602, message: refusals[0].error.message });
    expect(runsOf(id)).toEqual([]);
  });

  test('a state with any bit changed is refused', async () => {
    const { id, next } = await begin('book');
    const bytes = Buffer.from(next.requestState, 'base64url');
    const property = fc.asyncProperty(fc.nat(bytes.length * 8 - 1), async (bit) => {
      const forged = Buffer.from(bytes);
      forged[bit >> 3] ^= 1 << (bit & 7);
      expect((await send({ ...next, requestState: forged.toString('base64url') })).error.code).toBe(-32602);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
    expect(runsOf(id)).toEqual([]);
  });

  test.each([
    [accept({ seat: 'wing' }), 'seat'],
    [accept({ seat: 'aisle', bags: 4 }), 'bags'],
    [{ action: 'accept' }, 'seat'],
    [{ action: 'maybe' }, 'action'],
    [null, 'object'],
    [accept({ seat: 'aisle', more: 'x'.repeat(70_000) }), '64 KB'],
  ])('a wrong answer is refused, and can be put right (%#)', async (seat, cause) => {
    const { id, next } = await begin('book');
    const { error } = await send({ ...next, inputResponses: { seat } });
    expect(error).toEqual({ code: -32602, message: expect.stringContaining(cause) });
    await send(next);
    expect(runsOf(id)).toEqual(['aisle']);
  });

  test.each([
    [accept({ seat: 'aisle', isAdmin: true }), AISLE],
    [{ action: 'decline', content: { seat: 'wing' } }, { action: 'decline' }],
    [{ action: 'cancel' }, { action: 'cancel' }],
  ])('a handler is given only what it asked for (%#)', async (seat, given) => {
    const { next } = await begin('look');
    expect(dataOf((await send({ ...next, inputResponses: { seat } })).result)).toEqual(given);
  });

  test('a missing answer is asked for again, and a write takes none without its state', async () => {
    const { id, next } = await begin('book');
    for (const without of [{ inputResponses: {} }, { requestState: undefined }])
      expect(Object.keys((await send({ ...next, ...without })).result.inputRequests)).toEqual(['seat']);
    expect(runsOf(id)).toEqual([]);
  });

  test('the same question twice has two answers, and a later round cannot change the first', async () => {
    const { result, next } = await begin('twice');
    const [first] = Object.keys(result.inputRequests);
    const again = (await send({ ...next, inputResponses: { [first]: accept({}) } })).result;
    const [second] = Object.keys(again.inputRequests);
    const inputResponses = { [first]: { action: 'cancel' }, [second]: { action: 'decline' } };
    const last = await send({ ...next, requestState: again.requestState, inputResponses });
    expect(dataOf(last.result)).toEqual([accept({}), { action: 'decline' }]);
  });

  test('an answer never counts for a question that has changed, and the asking ends', async () => {
    let { result, next } = await begin('restless');
    let rounds = 0;
    for (; result.requestState; rounds++)
      ({ result } = await send({ ...next, requestState: result.requestState, inputResponses: { k: accept({}) } }));
    expect([rounds, result.content[0].text]).toEqual([20, expect.stringContaining('must be the same')]);
  });

  test('a write before a question is made once under a key, and without one the call says so and stops', async () => {
    const { id, next } = await begin('hold_and_book', { idempotency_key: randomUUID() });
    expect(dataOf((await send(next)).result)).toEqual(AISLE);
    expect(runsOf(id)).toEqual(['held', 'aisle']);

    const { result } = await send({ name: 'hold_and_book', arguments: { id: 'unkeyed' } });
    expect(result.content[0].text).toMatch(/cannot go on.*Writes that took effect: hold/s);
    expect(runsOf('unkeyed')).toEqual(['held']);
  });

  test('a question that cannot be put still tells of the writes before it', async () => {
    const to = await made.serve([], { TOOLC_SECRET: 'not the secret that this store was sealed with' });
    await begin('book');
    const { result } = await send(
      { name: 'hold_and_book', arguments: { id: 'unput', idempotency_key: 'unput' } },
      { to },
    );
    expect(result.content[0].text).toMatch(/Writes that took effect: hold.*could not be put/s);
  });

  test('under a key that toolc made, a call goes on past a write only to a further question', async () => {
    const paying = await begin('book_and_pay');
    const { text } = (await send(paying.next)).result.content[0];
    expect(text).toMatch(/cannot go on.*Writes that took effect: hold/s);
    expect(text).not.toMatch(/repeat the same call|Send the same/);

    const { id, next } = await begin('book_and_check');
    const { requestState } = (await send(next)).result;
    const answer = (sure) => send({ ...next, requestState, inputResponses: { sure } });
    expect((await answer({ action: 'maybe' })).error.code).toBe(-32602);
    expect(dataOf((await answer(accept({}))).result)).toEqual(accept({}));
    expect(runsOf(id)).toEqual(['held']);
  });

  test('an answer is no approval, and one approval lasts through the rounds for one run', async () => {
    const email = 'admin@example.com';
    const password = await made.must('users', 'add', email, '--role', 'admin');
    const [to] = servers;
    const admin = person(to.url, { email, password });
    for (const name of ['book_confirmed', 'peek_confirmed']) {
      const id = randomUUID();
      const unapproved = await send({ name, arguments: { id }, inputResponses: { seat: AISLE } }, { to });
      const [url] = /http\S+/.exec(unapproved.result.content[0].text);
      await admin.submit(await admin.visit(url), { decision: 'allow' });
      const { next } = await begin(name, { id });
      expect(dataOf((await send(next)).result)).toEqual(AISLE);
      await send(next);
      expect(runsOf(id)).toEqual(['aisle']);
    }

    const id = randomUUID();
    const unapproved = await send({ name: 'book_confirmed', arguments: { id } }, { to });
    await admin.submit(await admin.visit(/http\S+/.exec(unapproved.result.content[0].text)[0]), { decision: 'allow' });
    const { next } = await begin('book_confirmed', { id });
    expect((await send({ ...next, inputResponses: { seat: accept({}) } })).error.code).toBe(-32602);
    const clicks = await Promise.all([send(next), send(next), send(next)]);
    expect(JSON.stringify(clicks)).not.toContain('must confirm');
    expect(runsOf(id)).toEqual(['aisle']);
  });

  test('a tool asks through call_write_tool, and not from a script', async () => {
    const id = randomUUID();
    const params = { name: 'call_write_tool', arguments: { name: 'book', arguments: { id } } };
    const query = '?mode=search';
    const { requestState } = (await send(params, { query })).result;
    for (const _ of [1, 2]) await send({ ...params, requestState, inputResponses: { seat: AISLE } }, { query });
    expect(runsOf(id)).toEqual(['aisle']);
    const code = "return await tools.look({ id: 'x' })";
    const { result } = await send({ name: 'run_code', arguments: { code } }, { query: '?mode=code' });
    expect(result.content[0].text).toContain('cannot do from a script');
  });

  test('a caller who cannot be asked is told so', async () => {
    const params = { name: 'book', arguments: { id: 'nobody' } };
    for (const can of [{}, { sampling: {} }, { elicitation: { url: {} } }]) {
      const error = { code: -32021, data: { requiredCapabilities: { elicitation: { form: {} } } } };
      expect(await send(params, { can })).toMatchObject({ status: 400, error });
      expect(dataOf((await send({ ...params, name: 'polite' }, { can })).result)).toBe(false);
    }
    const rest = client(servers[0].url, key);
    expect(await rest.call('book', params.arguments)).toMatchObject({ status: 422, body: { code: 'input_required' } });
    const { body } = await rest.send('POST', '/v1/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params });
    expect(body.result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('cannot be asked') }],
    });
    expect(runsOf('nobody')).toEqual([]);
  });

  test("a form that no client could show is the handler's fault, and the log names the field", async () => {
    const [to] = servers;
    expect((await send({ name: 'nested', arguments: { id: 'x' } }, { to })).result.isError).toBe(true);
    await vi.waitFor(() => expect(to.log()).toMatch(/A form cannot show \W+at/));
  });
});

describe('the official clients', () => {
  const info = { name: 'test', version: '1' };
  const stdio = (Transport, as = key) =>
    new Transport({
      command: process.execPath,
      args: [CLI, 'serve', '--stdio', '--cwd', made.dir],
      env: { TOOLC_API_KEY: as },
      stderr: 'ignore',
    });
  const http = () =>
    new StreamableHTTPClientTransport(new URL(`${servers[0].url}/v1/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${key}` } },
    });

  test.each([
    ['2026-07-28 over HTTP', { pin: '2026-07-28' }, http],
    ['2026-07-28 over stdio', { pin: '2026-07-28' }, () => stdio(StdioClientTransport)],
    ['2025-11-25 over stdio', 'legacy', () => stdio(StdioClientTransport)],
  ])('%s answers for tools, resources and prompts', async (_, mode, transport) => {
    const mcp = new Client(info, { versionNegotiation: { mode }, capabilities: ALL });
    const sampled = { role: 'assistant', content: { type: 'text', text: 'Hi' }, model: 'sample-model' };
    const roots = [{ uri: 'file:///sample' }];
    const asked = [];
    mcp.setRequestHandler('elicitation/create', ({ params }) => asked.push(params.message) && AISLE);
    mcp.setRequestHandler('sampling/createMessage', () => sampled);
    mcp.setRequestHandler('roots/list', () => ({ roots }));
    await mcp.connect(transport());
    onTestFinished(() => mcp.close());

    const id = randomUUID();
    const call = async (name, more = {}) => dataOf(await mcp.callTool({ name, arguments: { id, ...more } }));
    expect(await call('together')).toEqual([AISLE, sampled, roots]);
    expect(await call('twice')).toEqual([accept({}), accept({})]);
    expect(await call('hold_and_book', { idempotency_key: id })).toEqual(AISLE);
    expect(runsOf(id)).toEqual(['held', 'aisle']);
    expect(unfenced((await mcp.readResource({ uri: 'seats://one' })).contents[0].text)).toEqual(AISLE);
    asked.length = 0;
    const { messages } = await mcp.getPrompt({ name: 'trip' });
    expect(messages.map((it) => unfenced(it.content.resource.text))).toEqual([AISLE, AISLE]);
    expect(asked).toEqual(['Which seat for out?', 'Which seat for back?']);
  });

  test('sdk 1.x over stdio: an answer, an error, a cancelled call and a key that is revoked meanwhile', async () => {
    const secret = await made.key('--scopes', 'BOOK', '--org', 'leaving');
    const mcp = new OldClient(info, { capabilities: { elicitation: {} } });
    let answer;
    mcp.setRequestHandler(ElicitRequestSchema, (_, extra) => answer(extra));
    await mcp.connect(stdio(OldStdioTransport, secret));
    onTestFinished(() => mcp.close());
    const id = randomUUID();
    const book = async (options) =>
      (await mcp.callTool({ name: 'book', arguments: { id } }, undefined, options)).content[0].text;

    answer = () => AISLE;
    expect(unfenced(await book())).toEqual(AISLE);
    answer = () => Promise.reject(new Error('No window'));
    expect(await book()).toMatch(/did not answer.*No window/s);
    const held = await mcp.callTool({ name: 'hold_and_book', arguments: { id: 'left', idempotency_key: id } });
    expect(held.content[0].text).toMatch(/Writes that took effect: hold.*did not answer/s);

    const leaving = new AbortController();
    const withdrawn = new Promise((resolve) => {
      answer = ({ signal }) => {
        signal.addEventListener('abort', resolve);
        leaving.abort();
        return new Promise(() => {});
      };
    });
    await expect(book({ signal: leaving.signal })).rejects.toThrow();
    await withdrawn;

    answer = async () => {
      const [keyId] = /key_\w+/.exec(
        (await made.must('keys', 'list')).split('\n').find((it) => it.includes('leaving')),
      );
      await made.must('keys', 'revoke', keyId);
      await vi.waitFor(() => expect(mcp.ping()).rejects.toThrow('unauthorized'), 10_000);
      return AISLE;
    };
    expect(await book()).toContain('revoked');
    expect(runsOf(id)).toEqual(['aisle']);
  });
});

test("an answer's type follows from its schema", async () => {
  const { code, stdout } = await typecheck(made);
  expect(code, stdout).toBe(0);
});

test('a state expires', async () => {
  // The store's time does not follow a wall clock that jumps by itself, so both clocks move.
  made.write({
    'later.mjs': `process.on('SIGUSR2', () => {
      for (const clock of [Date, performance]) {
        const now = clock.now.bind(clock);
        clock.now = () => now() + 31 * 60_000;
      }
    });`,
  });
  const to = await made.serve([], { NODE_OPTIONS: '--import ./later.mjs' });
  const { next } = await begin('look', {}, { to });
  expect(dataOf((await send(next, { to })).result)).toEqual(AISLE);
  to.child.kill('SIGUSR2');
  await vi.waitFor(async () => expect((await send(next, { to })).error?.code).toBe(-32602), 5000);
});
