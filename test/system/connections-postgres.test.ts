import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { accountOf, deployment } from '../connections/site.js';
import { eventually } from '../store/support/deployment.js';
import { postgres } from '../store/support/stores.js';

const store = postgres();
const TOOLC_SECRET = 'a sample secret that is long enough for a test';
const site = deployment(async () => ({ TOOLC_DATABASE_URL: await store.cluster.createDatabase(), TOOLC_SECRET }));
const refreshesOf = (account) => site.vendor.refreshes.filter((it) => it === account).length;

/** Connects an account whose token the service then refuses. */
async function expired(account, onRefresh) {
  await site.member.connect(account, { onRefresh });
  await eventually(async () => accountOf(await site.member.at(site.servers[1]).call('me'))).toBe(account);
  site.vendor.expire(account);
}

test('fifty calls on two replicas share one refresh, even if it is slower than a lease', async () => {
  await expired('slow', () => sleep(7500));
  const calls = Array.from({ length: 50 }, (_, n) => site.member.at(site.servers[n % 2]).call('me'));
  expect((await Promise.all(calls)).map(accountOf)).toEqual(Array(50).fill('slow'));
  expect(refreshesOf('slow')).toBe(1);
});

test('another replica takes over from one that dies during a refresh', async () => {
  const doomed = await site.project.serve();
  await expired('orphan', () => new Promise(() => {}));
  const lost = site.member
    .at(doomed)
    .call('me')
    .catch(() => {});
  await eventually(() => refreshesOf('orphan')).toBe(1);
  await Promise.all([doomed.stop(), lost]);
  site.vendor.quirks.orphan = {};
  expect(accountOf(await site.member.call('me'))).toBe('orphan');
});

test('a server that is stopping stores the refresh that its last call began', async () => {
  const leaving = await site.project.serve();
  await expired('handed over', () => sleep(2500));
  expect(accountOf(await site.member.at(leaving).call('hasty'))).toBe('timeout');
  await eventually(() => refreshesOf('handed over')).toBe(1);
  await leaving.stop('SIGTERM');
  expect([accountOf(await site.member.call('me')), refreshesOf('handed over')]).toEqual(['handed over', 1]);
});

test('a connection that is ended during its refresh stays ended', async () => {
  await expired('ended', async () => void (await site.member.disconnect()));
  expect(accountOf(await site.member.at(site.servers[1]).call('me'))).toBe('connect_required');
  expect(accountOf(await site.member.call('me'))).toBe('connect_required');
});

test('a backup brings connections back, for a server that has the secret', async () => {
  const { project, member } = site;
  await member.connect('kept');
  await project.must('backup', 'copy.db');
  project.env.TOOLC_DATABASE_URL = await store.cluster.createDatabase();
  await project.must('restore', 'copy.db');
  expect(accountOf(await member.at(await project.serve()).call('me'))).toBe('kept');
});
