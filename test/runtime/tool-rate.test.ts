import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { createClient } from '../../src/client/index.js';
import { client } from '../support/http.js';
import { sharedProject, tool } from '../support/project.js';

const input = { type: 'object', properties: { n: { type: 'integer' } } };
const echo = '(input) => input';
const large = { when: { required: ['n'], properties: { n: { minimum: 100 } } } };
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'rated', scopes: { ASK: 'Ask' }, roles: { clerk: ['ASK'] } },
  ...tool('free', { input }, echo),
  ...tool('look', { input, rate: '3/h' }, echo),
  ...tool('brief', { input, rate: '1/2s', class: 'write' }, echo),
  ...tool('save', { input, rate: '2/d', class: 'write' }, echo),
  ...tool('pay', { input, rate: '1/h', class: 'write', confirm: large }, echo),
  ...tool('mail', { input, rate: '1/h', class: 'send', propose: { scopes: ['ASK'] } }, echo),
});
let urls;
beforeAll(async () => {
  await made.must('generate');
  urls = [(await made.serve()).url, (await made.serve()).url];
});
const newKey = (...flags) => made.key('--scopes', 'ASK', ...flags);
const fresh = async (...flags) => client(urls[0], await newKey(...flags));
const keyed = (key) => ({ 'idempotency-key': key });
const statuses = async (...calls) => {
  const found = [];
  for (const call of calls) found.push((await call()).status);
  return found;
};

test('two servers let exactly the rate through between them, for each key and tool', async () => {
  const key = await newKey();
  const apis = urls.map((url) => client(url, key));
  const answers = await Promise.all(Array.from({ length: 12 }, (_, n) => apis[n % 2].call('look', { n })));
  expect(answers.filter(({ status }) => status === 200)).toHaveLength(3);
  const refused = answers.find(({ status }) => status === 429);
  expect(refused.body).toMatchObject({ code: 'rate_limit_exceeded', limited_tool: 'look' });
  expect(refused.body.message).toContain('3 calls an hour');
  expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(3500);
  expect((await apis[0].call('free')).status).toBe(200);
  expect((await (await fresh()).call('look')).status).toBe(200);
});

test('every surface and a script spend the same rate', async () => {
  const api = await fresh();
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'look', arguments: {} } };
  const overMcp = async () => (await api.send('POST', '/v1/mcp', message)).body.result;
  await api.action('look');
  expect((await overMcp()).isError).toBeFalsy();
  const code = `const seen = [];
    for (const n of [1, 2]) seen.push(await tools.look({ n }).then(() => 'ran', (error) => error.code));
    return seen.join();`;
  expect((await api.send('POST', '/v1/ai/tools/run_code/call?mode=code', { code })).text).toContain(
    'ran,rate_limit_exceeded',
  );
  expect(await overMcp()).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('try again') }] });
  expect((await api.send('POST', '/v1/ai/tools/call_read_tool/call?mode=search', { name: 'look' })).status).toBe(429);
});

test('invalid calls and replays do not spend it, and a replay is still answered once it is spent', async () => {
  const api = await fresh();
  const save = (n, key) => () => api.call('save', { n }, keyed(key));
  expect(
    await statuses(save('x', 'z'), save(1, 'a'), save(1, 'a'), save(9, 'a'), save(2, 'b'), save(3, 'c'), save(1, 'a')),
  ).toEqual([422, 200, 200, 409, 200, 429, 200]);
});

test('a refused call runs under the same key after Retry-After', async () => {
  const api = await fresh();
  const [ran, refused] = (await Promise.all(['a', 'b'].map((key) => api.call('brief', {}, keyed(key)))))
    .map((answer, index) => ({ ...answer, key: 'ab'[index] }))
    .sort((a, b) => a.status - b.status);
  expect([ran.status, refused.status]).toEqual([200, 429]);
  await sleep(1000 * Number(refused.headers.get('retry-after')));
  expect((await api.call('brief', {}, keyed(refused.key))).status).toBe(200);
});

test('waiting for a person does not spend it, and nobody is asked once it is spent', async () => {
  const api = await fresh();
  const pay = (n) => () => api.call('pay', { n });
  expect(await statuses(pay(100), pay(101), pay(1), pay(2), pay(102))).toEqual([403, 403, 200, 429, 429]);
});

test("proposals have the tool's rate, and a count of their own", async () => {
  const api = await fresh('--can-send');
  const act = (name, n) => () => api.action(name, { n });
  expect(await statuses(act('propose_mail', 1), act('propose_mail', 2), act('mail', 1), act('mail', 2))).toEqual([
    200, 429, 200, 429,
  ]);
});

test('a model is told the rate, and that it has met it, and its turn goes on', async () => {
  const toolc = createClient({ baseUrl: urls[0], apiKey: await newKey() });
  expect((await toolc.listTools()).find(({ name }) => name === 'save').description).toContain('at most 2 calls a day');
  const calls = ['save', 'save', 'save', 'free'].map((name, id) => ({
    type: 'tool_use',
    id: `${id}`,
    name,
    input: {},
  }));
  const answers = await toolc.answerAnthropic(calls);
  expect(answers.map(({ content }) => content.startsWith('rate_limit_exceeded'))).toEqual([false, false, true, false]);
});
