import { beforeAll, expect, test } from 'vitest';
import { addRecords } from '../../scripts/records.js';
import { addUser, consoleOf, NOTES, SETTINGS } from './console.js';
import { client } from './http.js';
import { Browser } from './oauth.js';
import { sharedProject, tool } from './project.js';

export const CALLED = {
  ...NOTES,
  'toolc.yaml': { ...SETTINGS, console: true, roles: { ...SETTINGS.roles, keeper: ['TOOLS_AUDIT', 'METRICS'] } },
  ...tool('crash', {}, '() => { throw new Error("the disk is on fire"); }'),
  ...tool('decline', { class: 'write' }, '() => { throw new ToolError("Card 4242 was declined."); }'),
};

/** What Recent calls answers, on the store that `environment` names. */
export function recentCallsSuite(environment = async () => ({})) {
  const made = sharedProject(CALLED);
  let url, owner, reader, stranger, keeper;
  const page = async (person, query = {}) => (await person.get(`calls?${new URLSearchParams(query)}`)).body;
  const newest = async (person, query) => (await page(person, query)).calls[0];
  async function signedIn(name, role, org = 'default') {
    const { email, password } = await addUser(made, `${name}@example.com`, role, org);
    const browser = new Browser(url);
    await browser.openAs(`${url}/console`, email, password);
    return consoleOf(browser);
  }
  beforeAll(async () => {
    Object.assign(made.env, await environment());
    ({ url } = await made.serve());
    [owner, reader, stranger, keeper] = await Promise.all([
      signedIn('owner', 'owner'),
      signedIn('reader', 'reader'),
      signedIn('stranger', 'owner', 'other'),
      signedIn('keeper', 'keeper', 'paged'),
    ]);
  });

  test('a row has its reason, and what the gate hid is only for who may see the tool', async () => {
    for (const person of [owner, reader]) for (const name of ['mail_note', 'nothing']) await person.run(name);
    const [hidden, unknown] = [await newest(reader, { tool: 'mail_note' }), await newest(reader, { tool: 'nothing' })];
    expect([hidden.label, hidden.reason]).toEqual([unknown.label, unknown.reason]);
    expect(await newest(owner, { tool: 'mail_note' })).toMatchObject({
      who: 'reader@example.com',
      label: 'Not found',
      reason: expect.stringContaining('A send tool runs only on /v1/actions'),
    });
    await reader.run('read_note', { id: -424242 });
    expect((await newest(reader)).reason).toMatch(/^Invalid arguments: id must/);
    await reader.run('save_note');
    expect(await newest(reader)).toMatchObject({ label: 'Not allowed', reason: 'This needs the scope WRITE.' });
    const { id } = (await page(owner)).callers.find(({ label }) => label === 'owner@example.com');
    expect(await page(reader, { who: id })).toMatchObject({ calls: [], callers: [] });
  });

  test("outside dev, no argument, no tool's words and no stack is kept or shown", async () => {
    await owner.run('decline');
    const { request_id } = (await owner.run('crash')).body;
    expect((await page(owner, { outcome: 'failed' })).calls.slice(0, 2)).toMatchObject([
      { label: 'Failed', requestId: request_id },
      { label: 'Rejected' },
    ]);
    expect((await owner.get(`stacks/${request_id}`)).body).toEqual({});
    expect(await made.must('audit', '--format', 'json')).not.toMatch(/Card|on fire|424242/);
  });

  test("a revoked key's 401s are its organization's, folded, and a stranger's are nobody's", async () => {
    const key = await made.key('--scopes', 'READ', '--org', 'other', '--name', 'old bot');
    const { id } = (await page(stranger)).callers.find(({ label }) => label === 'old bot');
    await made.must('keys', 'revoke', id);
    const answers = await Promise.all(
      [...Array(40).fill(key), `toolc_${'0'.repeat(48)}`].map((it) => client(url, it).call('read_note')),
    );
    expect(new Set(answers.map(({ status, body }) => `${status} ${body.message}`)).size).toBe(1);
    const refused = async (person) => (await page(person, { outcome: 'unauthorized' })).calls;
    const theirs = await refused(stranger);
    expect(theirs.length).toBeLessThan(10);
    expect(theirs.reduce((sum, { count }) => sum + count, 0)).toBe(40);
    expect(theirs[0]).toMatchObject({ who: 'old bot', label: 'Not authenticated' });
    expect([await refused(owner), await refused(reader)]).toEqual([[], []]);
    expect(await refused(keeper)).toMatchObject([{ who: null, count: 1 }]);
  });

  test('under every choice of filters, the pages hold each matching record once, newest first', async () => {
    const start = Date.now() - 3_600_000;
    const records = Array.from({ length: 600 }, (_, i) => ({
      // Several pages fall within one millisecond.
      at: start + (i < 170 ? 20 : Math.floor(i / 7)),
      ...{ request_id: `r${i}`, org: 'paged', subject: `s${i % 2}`, route: 'agent', tool: `t${i % 3}` },
      ...{ outcome: ['ok', 'ok', 'timeout', 'unknown', 'forbidden'][i % 5], duration_ms: 1, count: 1 },
    }));
    await addRecords(made, 'audit', records);
    const iso = (ms) => new Date(start + ms).toISOString();
    for (const tool of ['', 't1'])
      for (const who of ['', 's0'])
        for (const outcome of ['', 'ok', 'unknown', 'failed'])
          for (const since of [0, 30]) {
            const query = { tool, who, outcome, since: iso(since), until: iso(80) };
            const found = [];
            for (let next = ''; next !== undefined; ) {
              const { calls, older } = await page(keeper, { ...query, page: next });
              found.push(...calls);
              next = older;
            }
            const outcomes = outcome === 'failed' ? ['timeout', 'forbidden'] : [outcome];
            const wanted = records
              .filter((it) => it.tool === (tool || it.tool) && it.subject === (who || it.subject))
              .filter(
                (it) => (!outcome || outcomes.includes(it.outcome)) && it.at >= start + since && it.at <= start + 80,
              );
            expect(found.map((it) => it.requestId).sort()).toEqual(wanted.map((it) => it.request_id).sort());
            expect(found.map((it) => it.at)).toEqual(wanted.map((it) => it.at).sort((a, b) => b - a));
          }
  });

  test('a filter that cannot be read is named', async () => {
    expect((await page(owner, { since: 'soon' })).message).toMatch(/^since takes a duration/);
    expect((await page(owner, { page: '1e9' })).code).toBe('bad_request');
    expect((await page(owner, { tool: "\0'; --", who: '\0' })).calls).toEqual([]);
  });
  return made;
}
