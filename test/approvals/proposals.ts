import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, inParallel, keyed, tally, wordOf } from '../store/support/deployment.js';
import { openShop } from './shop.js';

const DAY_MS = 24 * 3_600_000;

export function proposals(project, store) {
  test('a proposal runs once, as its approver and as it was made, and its maker is told only what it returns', async () => {
    const shop = await openShop(project, store);
    const ask = () => shop.call('propose_refund', { id: 'order-17' }, keyed('k'));
    const made = (await ask()).body.data.result;
    expect((await ask()).body.data.result).toEqual(made);
    expect(wordOf(await shop.call('propose_refund', { id: 'a', asker: 'another' }))).toBe('unprocessable');
    expect([(await shop.state(made)).status, shop.runs()]).toEqual(['pending', []]);

    const other = shop.as(await shop.key());
    const answers = [made.proposal_id, 'proposal_0', '\0'].map(async (proposal_id) => {
      const { status, body } = await other.call('get_proposal', { proposal_id });
      return `${status} ${body.message}`;
    });
    expect(tally(await Promise.all(answers))).toEqual({ '422 This credential has no proposal with that id.': 3 });

    await shop.servers[0].stop('SIGTERM');
    shop.servers = [await shop.start({ SHOP_TOKEN: 'second-token' })];
    const page = await shop.admin.visit(made.review_url);
    expect(page.text).not.toContain('first-token');
    for (let click = 0; click < 2; click++) await shop.admin.submit(page, { decision: 'allow' });

    const [{ id: asker }] = await shop.database.rows("select id from api_keys where name = 'Support bot'");
    const [{ id: approver }] = await shop.database.rows('select id from users');
    expect(shop.runs()).toEqual([{ id: 'order-17', amount: 500, asker, token: 'first-token', as: approver }]);
    const done = { status: 'done', tool: 'refund', edited: false, result: { receipt: 'receipt-of-order-17' } };
    expect(await shop.state(made)).toEqual({ ...made, ...done });
    await eventually(() => shop.database.rows("select * from audit where route = 'approval'")).toMatchObject([
      { tool: 'refund', outcome: 'ok', subject: approver, credential_id: asker },
    ]);

    const refused = await shop.propose({ id: 'order-18' });
    await shop.decide(refused.review_url, 'deny', { reason: 'Paid twice' });
    expect(await shop.state(refused)).toMatchObject({ status: 'refused', reason: 'Paid twice' });

    const dir = shop.database.env.TOOLC_STATE_DIR;
    const files = (dir ? readdirSync(dir) : []).map((name) => readFileSync(join(dir, name), 'latin1'));
    const bytes = dir ? files.join('') : await shop.database.content();
    expect(bytes).toContain(made.proposal_id);
    for (const secret of ['order-17', 'first-token', 'sk_hidden', 'Paid twice'])
      expect(bytes.includes(secret), secret).toBe(false);
  });

  test('a failure, a tool without returns, a role that was lost and seven days each end in one state', async () => {
    const shop = await openShop(project, store);
    for (const [name, act, status] of [
      ['refund', 'refuse', 'failed'],
      ['refund', 'throw', 'unknown'],
      ['rotate', 'work', 'done'],
    ]) {
      const made = await shop.propose({ id: act, act }, name);
      await shop.decide(made.review_url, 'allow');
      const state = await shop.state(made);
      expect([state.status, state.result]).toEqual([status, undefined]);
      expect(JSON.stringify(state)).not.toContain('sk_hidden');
    }

    const made = await shop.propose({ id: 'late' });
    const page = await shop.admin.visit(made.review_url);
    await shop.database.execute("update users set role = 'worker'");
    await shop.admin.submit(page, { decision: 'allow' });
    await shop.database.execute("update users set role = 'admin'");
    await shop.age(7 * DAY_MS - 60_000);
    expect((await shop.state(made)).status).toBe('pending');
    await shop.age(60_000);
    await shop.admin.submit(page, { decision: 'allow' });
    expect([(await shop.state(made)).status, shop.runs().length]).toEqual(['expired', 3]);
  });

  test('approvals that race refusals on two replicas leave one decision, and at most one run', async () => {
    const shop = await openShop(project, store, 2);
    for (const first of [0, 1, 0, 1]) {
      const made = await shop.propose({ id: `race-${shop.runs().length}-${first}` });
      const before = shop.runs().length;
      const page = await shop.admin.visit(made.review_url);
      const decisions = ['allow', 'deny', 'deny', 'allow', 'allow'].slice(first);
      await Promise.all(decisions.map((decision) => shop.admin.submit(page, { decision })));
      expect([
        ['done', 1],
        ['refused', 0],
      ]).toContainEqual([(await shop.state(made)).status, shop.runs().length - before]);
    }
    await Promise.all(shop.servers.map((it) => it.stop('SIGTERM')));
    expect(await shop.database.rows("select tool from audit where route = 'confirm'")).toHaveLength(4);
  });

  test('after kill -9 during its run, a proposal is unknown and never runs again', async () => {
    const shop = await openShop(project, store);
    const made = await shop.propose({ id: 'lost', act: 'hang' });
    const page = await shop.admin.visit(made.review_url);
    const approving = shop.admin.submit(page, { decision: 'allow' }).catch(() => {});
    await eventually(shop.runs).toHaveLength(1);
    expect((await shop.state(made)).status).toBe('running');
    await shop.servers[0].stop('SIGKILL');
    await approving;

    shop.servers = [await shop.start()];
    await shop.admin.submit(page, { decision: 'allow' });
    await shop.age(40_000);
    await shop.admin.submit(page, { decision: 'allow' });
    expect([(await shop.state(made)).status, shop.runs().length]).toEqual(['unknown', 1]);
  });

  test('so many wait for a credential, on however many replicas, and the application hears of each once', async () => {
    const shop = await openShop(project, store, 2);
    const acts = Array.from({ length: 210 }, (_, index) => ['deaf', 'slow'][index] ?? 'work');
    const words = await inParallel(acts, 8, async (act) => wordOf(await shop.call('propose_refund', { id: 'a', act })));
    expect(tally(words)).toEqual({ ok: 200, quota_exceeded: 10 });
    expect(wordOf(await shop.call('erase', { id: 'a' }))).toBe('quota_exceeded');
    const other = await shop.key();
    const asked = await inParallel([1, 2, 3, 4], 4, () => shop.as(other).call('erase', { id: 'a' }));
    expect(new Set(asked.map(({ body }) => body.confirm_url)).size).toBe(1);

    await eventually(() => shop.told().length).toBe(201);
    expect(new Set(shop.told().map(({ id }) => id)).size).toBe(201);
    expect(shop.told()[0]).toMatchObject({
      kind: 'proposal',
      tool: 'refund',
      summary: 'Refund 500 for a',
      askedBy: { key: 'Support bot' },
      arguments: { token: "(the server's SHOP_TOKEN)" },
    });
    expect(shop.told()[200]).toMatchObject({ kind: 'confirmation', url: asked[0].body.confirm_url });
    expect(shop.servers.map((it) => it.log()).join('')).toContain('Nobody listens');

    await shop.age(7 * DAY_MS);
    expect((await shop.propose({ id: 'a' })).status).toBe('pending');
  });
}
