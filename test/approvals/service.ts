// What pages ask of the service, with a server in this process, whose catalog a test can change.
import { expect, onTestFinished, test, vi } from 'vitest';
import { MAX_WAITING } from '../../src/runtime/approvals/limits.js';
import { Core } from '../../src/server/core.js';
import { Store } from '../../src/store/store.js';
import { ENV } from './shop.js';

const ADMIN = { account: 'admin', org: 'acme', subject: 'admin', name: 'admin', scopes: ['WORK', 'REFUND', 'RULE'] };
const CLERK = { ...ADMIN, scopes: ['REFUND'] };
const AGENT = { org: 'acme', subject: 'agent', credentialId: 'agent', scopes: ['WORK'], limits: {} };
const by = (person) => ({ person, requestId: 'request' });

export function service(project, store) {
  async function deployment() {
    const { env } = await store.createDatabase();
    for (const [name, value] of Object.entries({ ...ENV, ...env })) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const runs = [];
    const handler = async () => ({ default: (input) => ({ receipt: runs.push(input) }) });
    async function start(change = (tools) => tools) {
      const catalog = JSON.parse(project.read('generated/catalog.json'));
      const source = {
        catalog: { ...catalog, tools: change(catalog.tools) },
        handlers: { refund: handler, rotate: handler },
      };
      const core = new Core(
        source,
        { log: { info() {}, warn() {}, error() {} } },
        Store.fromEnvironment(undefined),
        [],
      );
      onTestFinished(() => core.close());
      const call = async (name, args) =>
        JSON.parse(
          (await core.runtime.invoke({ caller: AGENT, surface: 'agent', name, arguments: args, requestId: 'r' })).json,
        );
      return {
        core,
        approvals: await core.runtime.approvals(),
        propose: async (id, name = 'refund') => (await call(`propose_${name}`, { id })).proposal_id,
        state: (proposal_id) => call('get_proposal', { proposal_id }),
      };
    }
    return { start, runs };
  }

  test('an edit must fit the schema, and cannot touch a bound argument', async () => {
    const { start, runs } = await deployment();
    const { approvals, propose, state } = await start();
    const id = await propose('a');
    for (const edit of [{ id: 'a', amount: 0 }, { id: 'a', amount: '7' }, { id: 'a', asker: 'admin' }, {}, null])
      expect((await approvals.approve(id, by(ADMIN), edit)).code).toBe('unprocessable');
    for (const person of [
      { ...ADMIN, org: 'other' },
      { ...ADMIN, scopes: ['WORK'] },
    ])
      expect((await approvals.approve(id, by(person))).code).toBe('forbidden');
    expect([(await state(id)).status, runs]).toEqual(['pending', []]);

    await approvals.approve(id, by(CLERK), { id: 'a', amount: 7 });
    expect(runs).toEqual([{ id: 'a', amount: 7, asker: 'agent', token: 'first-token' }]);
    expect(await state(id)).toMatchObject({ status: 'done', edited: true });
    const same = await propose('b');
    await approvals.approve(same, by(CLERK), { id: 'b' });
    expect(await state(same)).toMatchObject({ status: 'done', edited: false });
  });

  test('a proposal whose tool has changed or gone does not run, even after a rollback', async () => {
    const { start, runs } = await deployment();
    const old = await start();
    const changed = (changes) => (tools) => tools.map((it) => (it.name === 'refund' ? { ...it, ...changes } : it));
    for (const change of [
      changed({ input: { type: 'object' } }),
      changed({ bind: undefined }),
      changed({ propose: undefined }),
      (tools) => tools.filter(({ name }) => !name.endsWith('refund')),
    ]) {
      const id = await old.propose('a');
      for (const { approvals } of [await start(change), old])
        expect((await approvals.approve(id, by(ADMIN))).status).toBe('outdated');
      expect(await old.state(id)).toMatchObject({ status: 'expired', reason: expect.stringContaining('changed') });
    }
    expect(runs).toEqual([]);
    const { approvals } = await start(changed({ keywords: ['money'] }));
    expect((await approvals.approve(await old.propose('a'), by(ADMIN))).status).toBe('done');
  });

  test('proposals that are out of date neither hide those that wait nor take their room', async () => {
    const { start } = await deployment();
    const { credential } = MAX_WAITING;
    onTestFinished(() => void Object.assign(MAX_WAITING, { credential }));
    MAX_WAITING.credential = 4;
    const old = await start();
    for (const name of ['refund', 'refund', 'refund', 'rotate']) await old.propose('a', name);
    const { approvals, propose } = await start((tools) =>
      tools.filter(({ name }) => !name.endsWith('rotate')).map((it) => ({ ...it, title: 'Changed' })),
    );
    const id = await propose('b');
    expect((await approvals.list(ADMIN, { limit: 2 })).items.map((it) => it.id)).toEqual([id]);
  });

  test('pages of the list give each approval of a role once, in order', async () => {
    const { approvals, propose } = await (await deployment()).start();
    const names = Array.from({ length: 9 }, (_, index) => (index % 3 ? 'refund' : 'rotate'));
    const ids = await Promise.all(names.map((name) => propose('a', name)));
    async function all(person, show, cursor = undefined) {
      const { items, next } = await approvals.list(person, { show, cursor, limit: 2 });
      return [...items, ...(next ? await all(person, show, next) : [])];
    }
    const idsOf = async (...query) => (await all(...query)).map(({ id }) => id).sort();
    const refunds = ids.filter((_, index) => names[index] === 'refund').sort();
    expect([await idsOf(CLERK, 'waiting'), await idsOf(ADMIN, 'decided')]).toEqual([refunds, []]);
    expect(await idsOf({ ...ADMIN, org: 'other' }, 'waiting')).toEqual([]);
    expect(await idsOf(ADMIN, 'waiting', 'no cursor')).toEqual(ids.toSorted());

    for (const id of ids) await approvals.refuse(id, by(ADMIN));
    expect([await idsOf(CLERK, 'decided'), await idsOf(ADMIN, 'waiting')]).toEqual([refunds, []]);
    const times = (await all(ADMIN, 'decided')).map(({ decidedAt }) => decidedAt);
    expect([times.length, times]).toEqual([9, times.toSorted((a, b) => b - a)]);
  });

  test('what was sealed before the secret was reset cannot be approved, and breaks no list', async () => {
    const { start, runs } = await deployment();
    const id = await (await start()).propose('a');
    vi.stubEnv('TOOLC_SECRET', 'another secret for these tests');
    const { core, approvals } = await start();
    await expect(approvals.find(id)).rejects.toThrow('TOOLC_SECRET');
    await core.store.secret.reset();
    expect((await approvals.list(ADMIN)).items).toEqual([]);
    expect([(await approvals.approve(id, by(ADMIN))).status, runs]).toEqual(['outdated', []]);
  });
}
