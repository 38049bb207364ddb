import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { addUser, consoleOf } from '../support/console.js';
import { client } from '../support/http.js';
import { person } from '../support/oauth.js';
import { sharedProject, tool } from '../support/project.js';

const open = { input: { type: 'object', additionalProperties: true } };
const write = { ...open, class: 'write' };

/** Makes the calls of `steps` in turn, or with `together` at once, and then does as `end` says. */
const CHAIN = `async ({ steps = [], together, end, stamp }, { call }) => {
  const make = ([name, args]) => call(name, stamp && name === 'note' ? { ...args, at: Math.random() } : args);
  if (end === 'leave') return steps.map(make).length;
  if (end === 'verdicts') return Promise.all(steps.map((it) => make(it).then(() => 'done', (error) => error.verdict)));
  const results = together ? await Promise.all(steps.map(make)) : [];
  if (!together) for (const step of steps) results.push(await make(step));
  if (end === 'refuse') throw new ToolError('No.');
  return results;
}`;
const NOTE = `async (input, { services, signal }) => {
  if (input.refuse || (input.once && services.runs.includes(input.id))) throw new ToolError('Not this one.');
  await new Promise((resolve) => { setTimeout(resolve, input.wait ?? 0); signal.onabort = resolve; });
  services.runs.push(signal.aborted ? 'aborted ' + input.id : input.id);
  if (input.crash) throw new Error('Crashed');
  return input.id;
}`;
const noting = (name, definition) => tool(name, { ...write, ...definition }, NOTE);

const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'shop',
    console: true,
    scopes: { WORK: 'Work', VAULT: 'Vault' },
    roles: { admin: ['WORK', 'VAULT'] },
  },
  'tools/_setup.ts': 'export const services = { runs: [] };',
  ...tool('runs', {}, '(_, { services }) => services.runs.splice(0)'),
  ...tool('reader', open, CHAIN),
  ...tool('hasty', { ...write, timeout: '1s' }, CHAIN),
  ...tool('writer', write, CHAIN),
  ...tool('honest', { ...open, trusted: true }, CHAIN),
  ...tool('sender', { ...write, class: 'send', scopes: ['WORK'], propose: { scopes: ['WORK'] } }, CHAIN),
  ...tool('ruler', { ...write, class: 'operator', scopes: ['WORK'] }, CHAIN),
  ...noting('look', { class: 'read' }),
  ...noting('note'),
  ...noting('vault', { scopes: ['VAULT'] }),
  ...noting('pay', { confirm: true }),
  ...noting('exact', { idempotency: 'required' }),
  ...noting('mail', { class: 'send', scopes: ['WORK'], propose: { scopes: ['WORK'] } }),
  ...noting('rotate', { class: 'operator', scopes: ['WORK'] }),
  ...tool(
    'whoami',
    {
      input: { properties: { org: { type: 'string' }, n: { type: 'integer', default: 3 } } },
      bind: { org: 'caller.org' },
    },
    '(input) => input',
  ),
  ...tool('large', {}, "() => 'x'.repeat(12_000_000)"),
  ...tool(
    'relay',
    {},
    "async (_, { call }) => { await new Promise((it) => setTimeout(it, 50)); return (await call('large')).slice(4e6); }",
  ),
});
const [key, sendKey, user] = [
  await made.key('--scopes', 'WORK', '--org', 'acme', '--rate', '99999'),
  await made.key('--scopes', 'WORK', '--org', 'acme', '--can-send'),
  await addUser(made, 'admin@acme.example', 'admin', 'acme'),
];
const server = await made.serve();
const [api, app, admin] = [client(server.url, key), client(server.url, sendKey), person(server.url, user)];

const keyed = (value) => ({ 'idempotency-key': value });
const runs = async () => (await api.call('runs')).body.data.result;
const step = (name, id, more = {}) => [name, { id, ...more }];
const errorOf = ({ status, body }) => ({ status, ...(typeof body.error === 'object' ? body.error : body) });
const approve = async (url) => admin.submit(await admin.visit(url), { decision: 'allow' });

test('an inner call is validated, filled and bound as its caller would have it', async () => {
  expect((await api.call('reader', { steps: [['whoami']] })).body.data.result).toEqual([{ org: 'acme', n: 3 }]);
  for (const args of [{ org: 'rival' }, { n: '4' }]) {
    const { status, message } = errorOf(await api.call('reader', { steps: [['whoami', args]] }));
    expect([status, message]).toEqual([422, expect.stringMatching(/^The call of whoami failed: Invalid arguments/)]);
  }
});

test('it is no way round the gate, the classes or the fence', async () => {
  await admin.visit(`${server.url}/console`);
  const page = await consoleOf(admin, server.url);
  const tries = [
    [api.call, 'writer', 'vault', 403],
    [api.call, 'reader', 'note', 403],
    [api.call, 'reader', 'propose_mail', 403],
    [api.call, 'honest', 'look', 403],
    [api.call, 'writer', 'mail', 500],
    [api.call, 'writer', 'rotate', 500],
    [app.call, 'writer', 'mail', 500],
    [app.action, 'writer', 'mail', 403],
    [app.action, 'sender', 'rotate', 500],
    [page.run, 'writer', 'rotate', 403],
    [page.run, 'ruler', 'mail', 500],
  ];
  for (const [send, outer, inner, status] of tries) {
    const answer = await send(outer, { steps: [step(inner, 'a')] });
    expect([outer, inner, answer.status]).toEqual([outer, inner, status]);
    if (status === 500) expect(answer.text).not.toContain(inner);
  }
  expect(await runs()).toEqual([]);
  await app.action('sender', { steps: [step('mail', 'sent')] });
  await page.run('ruler', { steps: [step('rotate', 'rotated')] });
  expect(await runs()).toEqual(['sent', 'rotated']);
});

test('an approved proposal calls as its approver, and approves nothing else', async () => {
  const run = async (...steps) => {
    const { proposal_id, review_url } = (await api.call('propose_sender', { steps })).body.data.result;
    await approve(review_url);
    return (await api.call('get_proposal', { proposal_id })).body.data.result.status;
  };
  expect(await run(step('vault', 'a'), step('exact', 'b'))).toBe('done');
  expect(await run(step('mail', 'c'))).toBe('unknown');
  expect(await run(step('pay', 'd'))).toBe('failed');
  expect(await run(['whoami', { org: 'rival' }])).toBe('failed');
  expect(await runs()).toEqual(['a', 'b']);
});

test('depth and number are bounded', async () => {
  const nested = (depth) => (depth === 0 ? {} : { steps: [['reader', nested(depth - 1)]] });
  const many = (length) => ({ steps: Array(length).fill(['whoami']) });
  expect((await api.call('reader', nested(5))).status).toBe(200);
  expect(errorOf(await api.call('reader', nested(6))).message).toContain('at most 5 deep');
  expect((await api.call('reader', many(100))).status).toBe(200);
  const halves = { steps: Array(2).fill(['reader', many(50)]) };
  expect(errorOf(await api.call('reader', halves)).message).toContain('at most 100 calls');
});

test('a failure after a write lists it, in the audit too, and a retry does not repeat it', async () => {
  const input = { steps: [step('note', 'a'), step('note', 'a'), step('look', 'b')], end: 'refuse' };
  const first = await api.call('writer', input, keyed('partly'));
  const { status, message } = errorOf(first);
  expect([status, message]).toEqual([502, expect.stringMatching(/\nWrites that took effect: note \(2 calls\)\.$/)]);
  expect(errorOf(await api.call('writer', input, keyed('partly'))).message).toBe(message);
  expect(await runs()).toEqual(['a', 'a', 'b']);
  const audit = JSON.parse(
    await made.must('audit', '--request', first.headers.get('x-request-id'), '--format', 'json'),
  );
  expect(audit.map((it) => `${it.route} ${it.tool}`).sort()).toEqual(['agent note', 'agent note', 'agent writer']);
});

test('the verdict waits for writes that are still under way', async () => {
  const steps = [step('note', 'slow', { wait: 100 }), step('note', 'no', { refuse: true })];
  expect(errorOf(await api.call('writer', { steps, together: true })).message).toContain('took effect: note.');
  expect((await api.call('writer', { steps, end: 'leave' })).status).toBe(200);
  expect(await runs()).toEqual(['slow', 'slow']);
});

test('an inner refusal stays one, and an unknown inner write blocks the key', async () => {
  expect((await api.call('writer', { steps: [step('note', 'a', { refuse: true })] })).status).toBe(422);
  const input = { steps: [step('note', 'a', { crash: true })] };
  expect(errorOf(await api.call('writer', input, keyed('lost'))).message).toContain('outcome is unknown');
  expect(errorOf(await api.call('writer', input, keyed('lost'))).code).toBe('idempotency_outcome_unknown');
  expect(errorOf(await api.call('writer', { steps: [step('exact', 'b')] })).code).toBe('idempotency_key_required');
  expect(await runs()).toEqual(['a']);
});

test.each([
  ['directly', (steps) => ({ steps })],
  ['nested', (steps) => ({ steps: [['writer', { steps }]] })],
])('a keyed call goes on after a confirmation, %s, and repeats no write', async (id, inputOf) => {
  const input = inputOf([step('note', 'before'), step('pay', id), step('note', 'after')]);
  const stopped = errorOf(await api.call('writer', input, keyed(id)));
  expect(stopped).toMatchObject({ status: 403, message: expect.stringContaining('took effect: note.') });
  await approve(stopped.confirm_url);
  expect((await api.call('writer', input, keyed(id))).status).toBe(200);
  expect(await runs()).toEqual(['before', id, 'after']);
});

test('a retry that fails before it comes to the earlier writes still lists them', async () => {
  const input = { steps: [step('look', 'open', { once: true }), step('note', 'closed'), step('pay', 'early')] };
  expect((await api.call('writer', input, keyed('early'))).status).toBe(403);
  const again = errorOf(await api.call('writer', input, keyed('early')));
  expect(await runs()).toEqual(['open', 'closed']);
  expect(again).toMatchObject({ status: 502, message: expect.stringContaining('took effect: note.') });
});

test('a write that is still under way with the same key has an unknown verdict', async () => {
  const steps = Array(2).fill(step('note', 'twin', { wait: 300, idempotency_key: 'twin' }));
  const { result } = (await api.call('writer', { steps, end: 'verdicts' })).body.data;
  expect([await runs(), result.sort()]).toEqual([['twin'], ['done', 'unknown']]);
});

test('a write whose arguments differ on the retry is not made again', async () => {
  const input = { steps: [step('note', 'once'), step('pay', 'stamped')], stamp: true };
  await approve(errorOf(await api.call('writer', input, keyed('stamped'))).confirm_url);
  expect(errorOf(await api.call('writer', input, keyed('stamped'))).message).toContain('not made again');
  expect(await runs()).toEqual(['once']);
});

test('without a key, or in a script, a call that stops after a write is not to be repeated', async () => {
  const input = { steps: [step('note', 'once'), step('pay', 'stranded')] };
  const direct = errorOf(await api.call('writer', input));
  expect([direct.status, direct.confirm_url]).toEqual([502, undefined]);
  const code = `return await tools.writer(${JSON.stringify({ ...input, idempotency_key: 'own' })});`;
  const script = errorOf(await api.send('POST', '/v1/ai/tools/run_code/call?mode=code', { code }));
  expect(script.message).toContain('to check before repeating: writer');
  expect(await runs()).toEqual(['once', 'once']);
});

test('a deadline and a cancellation pass down', async () => {
  expect((await api.call('hasty', { steps: [step('note', 'late', { wait: 20_000 })] }, keyed('late'))).status).toBe(
    504,
  );
  await expect.poll(runs).toEqual(['aborted late']);

  const mcp = (message) => api.send('POST', '/v1/mcp', { jsonrpc: '2.0', ...message });
  const steps = [step('look', 'begun'), step('look', 'dropped', { wait: 20_000 })];
  const call = mcp({ id: 7, method: 'tools/call', params: { name: 'reader', arguments: { steps } } });
  await expect.poll(runs).toEqual(['begun']);
  await setTimeout(20);
  await Promise.all([call, mcp({ method: 'notifications/cancelled', params: { requestId: 7 } })]);
  await expect.poll(runs).toEqual(['aborted dropped']);
});

test("calls that fill their caller's share with expected results do not wait for their own inner calls", async () => {
  const relay = async () => (await app.action('relay')).status;
  await relay();
  expect(await Promise.all(Array.from({ length: 9 }, relay))).toEqual(Array(9).fill(200));
});
