import { readdirSync, readFileSync } from 'node:fs';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { Replay } from '../../src/runtime/script/replay.js';
import { office } from '../oauth/office.js';
import { madeIn, run, TOOLS } from './scripts.js';

const site = office(async (project) => {
  project.write(TOOLS);
  return {};
});
let api;
beforeAll(async () => {
  api = site.as(await site.project.key('--scopes', 'WRITE', '--org', 'acme'));
});
// Each approval enters a password, and those are limited by the minute.
beforeEach(() => site.wait(60_000));

const made = (prefix) => madeIn(site.project, prefix);
const approve = async (url) => site.admin.submit(await site.admin.visit(url), { decision: 'allow' });

test.each([
  ['keyed', 'k'],
  ['keyless', undefined],
])('a %s run goes on after each confirmation, and makes no write twice', async (name, key) => {
  const code = `const order = [];
    await Promise.all([60, 1, 30].map(async (ms) => order.push((await tools.echo({ ms })).ms)));
    const text = ['${name}', order, Date.now(), new Date().getTime(), Math.random(), (await tools.draw()).id].join(' ');
    await tools.note({ text });
    try {
      await Promise.all([tools.wipe({ text }), tools.note({ text: '${name} beside', ms: 50 })]);
    } catch {
      await tools.note({ text: '${name} caught' });
    }
    return tools.wipe({ text: '${name} last' });`;
  const first = await run(api, code, key);
  expect([first.status, first.body.code]).toEqual([403, 'reauth_required']);
  expect(first.body.message).toContain('took effect: note (calls 5, 7).');
  expect((await run(api, code, key)).body.confirm_url).toBe(first.body.confirm_url);

  await approve(first.body.confirm_url);
  await approve((await run(api, code, key)).body.confirm_url);
  expect((await run(api, code, key)).body.data.result).toEqual({ text: `${name} last` });
  const [text] = made(name);
  expect(made(name)).toEqual([text, `${name} beside`, text, `${name} last`]);
  // A key replays the outcome. Without one, the same script is a new run.
  expect((await run(api, code, key)).status).toBe(key ? 200 : 403);
});

test('a refusal is thrown in the script, which makes no write twice', async () => {
  const code = `await tools.note({ text: 'denied before' });
    return tools.wipe({ text: 'denied wipe' }).catch((error) => error.code);`;
  const { confirm_url } = (await run(api, code)).body;
  await site.admin.submit(await site.admin.visit(confirm_url), { decision: 'deny' });
  expect((await run(api, code)).body.data.result).toBe('confirmation_refused');
  expect(made('denied')).toEqual(['denied before']);
});

test('its key takes no other script meanwhile, and the journal is sealed', async () => {
  const code = "await tools.note({ text: 'sealed ' + 6 * 7 }); await tools.wipe({ text: 'other' }); return 1;";
  const { confirm_url } = (await run(api, code, 'held')).body;
  expect((await run(api, `${code} `, 'held')).body.code).toBe('idempotency_key_reused');
  const files = readdirSync(site.project.path('.toolc'), { withFileTypes: true }).filter((it) => it.isFile());
  const stored = files.map(({ name }) => readFileSync(site.project.path('.toolc', name), 'latin1')).join();
  expect([stored.includes('"sealed":'), stored.includes('sealed 42')]).toEqual([true, false]);
  await approve(confirm_url);
  expect((await run(api, code, 'held')).body.data.result).toBe(1);
  expect(made('sealed')).toHaveLength(1);
});

test('of two repeats at once, one goes on', async () => {
  const code = "await tools.note({ text: 'twice 1' }); await tools.wipe({ text: 'twice 2', ms: 300 });";
  await approve((await run(api, code)).body.confirm_url);
  const answers = await Promise.all([run(api, code), run(api, code)]);
  expect(answers.map((it) => it.status).sort()).toEqual([200, 409]);
  expect(made('twice')).toEqual(['twice 1', 'twice 2']);
});

test('a run that is too large to journal ends, with its writes', async () => {
  const code = "await tools.note({ text: 'large' }); await tools.large(); await tools.wipe({ text: 'never' });";
  const { body } = await run(api, code, 'large');
  expect(body.message).toMatch(/cannot go on.*note \(call 1\)/s);
  expect((await run(api, code, 'large')).body.message).toBe(body.message);
  expect(made('large')).toHaveLength(1);
});

test.each([
  ['other arguments', { number: 0, request: '["note",{"text":"b"}]' }],
  ['another place', { number: 1, request: '["note",{"text":"a"}]' }],
])('a call with %s departs from the journal', (_, call) => {
  const entry = { number: 0, request: '["note",{"text":"a"}]', answer: '[0,0,{}]' };
  expect(new Replay([entry]).turn([call])).toBeUndefined();
  expect(new Replay([entry]).turn([entry])).toEqual({ answers: [entry.answer], live: [] });
});
