import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { assistant, tickedOn } from '../support/oauth.js';
import { tool } from '../support/project.js';
import { errorOf, eventually, office, SETTINGS } from './office.js';

const SCOPES = {
  WEB: 'Fetch web pages',
  CRM: 'Change deals and book meetings',
  REFUND: 'Refund charges',
  NOTE: 'Look at notes',
  EXTRA: 'Go over the limit',
};
const site = office(async (project) => {
  const handled = (name, fields) => tool(name, fields, '() => ({})');
  project.write({
    'toolc.yaml': {
      ...SETTINGS,
      scopes: { ...SETTINGS.scopes, ...SCOPES },
      roles: { admin: [...SETTINGS.roles.admin, ...Object.keys(SCOPES)] },
    },
    ...handled('fetch_url', { class: 'operator', scopes: ['WEB'] }),
    ...handled('book_meeting', { class: 'send', scopes: ['CRM'] }),
    ...handled('move_deal', { class: 'write', title: 'Move a deal', scopes: ['CRM'] }),
    ...handled('refund', {
      class: 'send',
      title: 'Refund a charge',
      scopes: ['SEND_CAMPAIGNS'],
      propose: { scopes: ['REFUND'] },
    }),
    ...handled('get_note', { scopes: ['NOTE'] }),
    ...handled('pin_note', { class: 'write', scopes: { anyOf: ['NOTE', 'WRITE'] } }),
  });
  return {};
});

const BOTH = { scope: 'READ WRITE' };
const REPLACING = {};
const codeOf = (page) => page.leavesFor?.searchParams.get('code');
const grantsOf = async (name) =>
  JSON.parse(await site.project.must('grants', 'list', '--format', 'json')).filter((it) => it.application === name);
const named = (client_name, ...uris) =>
  assistant(site.url).register({ client_name, ...(uris.length > 0 && { redirect_uris: uris }) });

async function asked(app, parameters = BOTH) {
  const { url, exchange } = app.request(parameters);
  const page = await site.admin.visit(url);
  const post = (fields = {}) => site.admin.submit(page, { decision: 'allow', scope: tickedOn(page), ...fields });
  return { page, post, redeem: (answer) => app.token({ ...exchange, code: codeOf(answer) }) };
}

describe('a request is decided once', () => {
  test('posts that race each get a code of their own, for one grant', async () => {
    const { post, redeem } = await asked(await named('Racer'));
    const answers = await Promise.all([post(), post(), post()]);
    expect(new Set(answers.map(codeOf)).size).toBe(3);
    for (const answer of answers) expect(await site.scopes((await redeem(answer)).body)).toEqual(['READ', 'WRITE']);
    expect(await grantsOf('Racer')).toHaveLength(1);
    expect(await post()).toMatchObject({ status: 200, text: expect.stringContaining('You connected') });
  });

  test('of an Allow and a Deny that race, only one reaches the client', async () => {
    const { post } = await asked(site.app);
    const answers = await Promise.all([post({ decision: 'deny' }), post()]);
    expect(answers.filter(({ leavesFor }) => leavesFor)).toHaveLength(1);
  });

  test('a later post cannot widen it, and a repeated denial goes back too', async () => {
    const allowed = await asked(site.app);
    await allowed.post({ level: 'read' });
    expect((await allowed.post()).status).toBe(409);
    expect((await allowed.redeem(await allowed.post({ level: 'read' }))).body.scope).toBe('READ');
    const denied = await asked(site.app);
    for (const _ of [1, 2])
      expect((await denied.post({ decision: 'deny' })).leavesFor.searchParams.get('error')).toBe('access_denied');
  });

  test('someone else at the same browser gets no code for it', async () => {
    const { page, post } = await asked(site.app);
    await post();
    const other = await site.hire('other', 'admin', 'globex');
    const theirs = await other.visit(site.app.request().url);
    other.cookies.set('toolc_consent', site.admin.cookies.get('toolc_consent'));
    const answer = await other.submit(theirs, { decision: 'allow', scope: tickedOn(page) });
    expect([answer.status, answer.leavesFor]).toEqual([400, undefined]);
  });
});

describe('connecting again', () => {
  const [WEB, ELSEWHERE] = ['https://chat.example/callback', 'https://other.example/callback'];
  const isAlive = async (app, tokens) => (await app.refresh(tokens)).status === 200;

  test('ends the old tokens and codes at Allow, and the audit says so', async () => {
    const app = await named('Again');
    const [old, unused] = [await app.connect(site.admin, BOTH), await app.approved(site.admin, BOTH)];
    const { page, post } = await asked(app, { scope: 'READ' });
    expect(page.text).toContain('It is already connected');
    await post();
    await eventually(() => site.status(old)).toBe(401);
    expect([await isAlive(app, old), errorOf(await app.token(unused))]).toEqual([false, '400 invalid_grant']);
    await eventually(() => site.project.must('audit', '--format', 'json')).toContain('grant replaced by grant_');
  });

  test("keeps them after a denial, if the person says so, and if they are another person's", async () => {
    const app = await named('Kept');
    const [own, theirs] = [await app.connect(site.admin), await app.connect(await site.hire('colleague', 'admin'))];
    await (await asked(app)).post({ decision: 'deny' });
    await (await asked(app)).post({ keep: 'true' });
    expect(await isAlive(app, own)).toBe(true);
    await (await asked(app)).post();
    expect([await isAlive(app, own), await isAlive(app, theirs)]).toEqual([false, true]);
  });

  test('a new registration of the same name and web address replaces the old once it has used its code', async () => {
    const [first, second] = [await named('Chat', WEB), await named('Chat', WEB)];
    const old = await first.connect(site.admin, { redirect_uri: WEB });
    const { page, post, redeem } = await asked(second, { redirect_uri: WEB });
    expect(page.text).toContain('It is already connected');
    const answer = await post();
    expect(await isAlive(first, old)).toBe(true);
    expect((await redeem(answer)).status).toBe(200);
    expect(await isAlive(first, old)).toBe(false);
  });

  test.each([
    ['Web', WEB, ELSEWHERE, 'This may not be'],
    ['Mixed', WEB, 'http://127.0.0.1:1/callback', 'This may not be'],
    ['Local', 'http://127.0.0.1:1/callback', 'http://127.0.0.1:1/callback', 'Disconnect it'],
    ['Secure', 'https://localhost/callback', 'https://localhost/callback', 'Disconnect it'],
    ['Scheme', 'com.example.app:/callback', 'com.example.app:/callback', 'Disconnect it'],
  ])('taking the name %s, of %s, at %s ends nothing', async (name, original, redirect_uri, said) => {
    const [first, second] = [await named(name, original), await named(name, original, redirect_uri)];
    const old = await first.connect(site.admin, { redirect_uri: original });
    const { page, post, redeem } = await asked(second, { redirect_uri });
    expect(page.text).toContain(said);
    expect((await redeem(await post())).status).toBe(200);
    expect(await isAlive(first, old)).toBe(true);
  });

  test('a grant that an earlier release stored is replaced too', async () => {
    const app = await named('Earlier');
    const old = await app.connect(site.admin, BOTH);
    const db = new Database(site.project.path('.toolc/toolc.db'));
    const stripped = `json_remove(content, '$.grantId', '$.application', '$.redirectUri', '$.replaces')`;
    db.exec(`update tickets set content = ${stripped} where content like '%"application":"Earlier"%'`).close();
    expect(await grantsOf('Earlier')).toHaveLength(1);
    await app.connect(site.admin, {}, undefined, REPLACING);
    expect(await isAlive(app, old)).toBe(false);
  });
});

describe('what is promised', () => {
  const ALL = { scope: ['READ', ...Object.keys(SCOPES)].join(' ') };

  test('is what the gate lets the token call', async () => {
    const { page } = await asked(site.app, ALL);
    for (const promise of ['Read notes', 'Move a deal', 'Ask for approval to refund a charge', 'Go over the limit'])
      expect(page.text).toContain(promise);
    expect(page.text).not.toMatch(/fetch.web|fetch_url|book.meeting|Refund charges/i);
    expect(tickedOn(page)).toEqual(['CRM', 'REFUND', 'NOTE', 'EXTRA', 'READ']);
  });

  test('read only leaves out each scope that opens a change, whatever it is called', async () => {
    const { post, redeem } = await asked(site.app, ALL);
    const { body } = await redeem(await post({ level: 'read', scope: ALL.scope.split(' ') }));
    expect([body.scope, await site.as(body).names()]).toEqual(['READ', ['look', 'need']]);
  });

  test('a scope that opens no tool can still be ticked, for a handler that asks for it', async () => {
    const api = site.as(await site.app.connect(site.admin, ALL, ['WEB']));
    expect((await api.call('need', { text: 'WEB' })).status).toBe(200);
  });

  test('a client that names no scope is not offered proposals', async () => {
    expect(tickedOn((await asked(site.app, {})).page)).not.toContain('REFUND');
  });
});
