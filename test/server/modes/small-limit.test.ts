import { beforeAll, expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { sharedProject, tool } from '../../support/project.js';

const fields = (prefix) => ({
  type: 'object',
  properties: Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`${prefix}_field_${n}`, { type: 'string' }])),
});
const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'sample', maxResultChars: 2000 },
  ...Object.assign(
    ...['get', 'find', 'track', 'price', 'weigh'].map((verb) =>
      tool(`${verb}_order`, { input: fields(`${verb}_in`), output: fields(verb) }, '() => ({})'),
    ),
  ),
  ...tool('restock', { class: 'write' }, '() => Array.from({ length: 2000 }, (_, n) => n)'),
  ...tool('count', { input: { properties: { id: { type: 'integer' } } } }, '({ id }) => String(id)'),
});
let api;
beforeAll(async () => {
  const [server, key] = await Promise.all([made.serve(), made.key('--scopes', '')]);
  api = client(server.url, key);
});
const call = async (mode, name, sent, headers = {}) =>
  (await api.send('POST', `/v1/ai/tools/${name}/call?mode=${mode}`, sent, headers)).body;

test('the best match keeps its types, and weaker ones are named', async () => {
  const { signatures, more } = (await call('code', 'search_tools', { query: 'track order' })).data.result;
  expect(signatures).toMatch(/track_in_field_11.*track_field_11/s);
  expect(more).toHaveLength(4);
});

test('short signatures are all given', async () => {
  const { signatures } = (await call('code', 'search_tools', { query: 'restock count', limit: 2 })).data.result;
  expect(signatures).toMatch(/restock\(/);
  expect(signatures).toMatch(/count\(/);
});

test.each(['search_tools', 'call_write_tool'])('call_read_tool says to call %s directly', async (name) => {
  expect((await call('search', 'call_read_tool', { name })).message).toMatch(/Call it directly/);
});

test('a cut write offers a replay only under a key that the model wrote', async () => {
  const textOf = async (sent, headers) =>
    (await call('search', 'call_write_tool', { name: 'restock', ...sent }, headers)).data.result_text;
  expect(await textOf({ idempotency_key: 'own' })).toContain('To go on, use call_write_tool');
  expect(await textOf({}, { 'idempotency-key': 'made-up' })).toContain('Do not repeat it');
});

test.each(['{"id":9007199254740993}', '{"id":1,"id":2}', '{"id":1e400}'])(
  '%s is refused, not changed',
  async (json) => {
    for (const sent of [`{"name":"count","arguments":${json}}`, { name: 'count', arguments__json: json }])
      expect((await call('search', 'call_read_tool', sent)).code).toMatch(/^(bad_request|unprocessable)$/);
  },
);
