import { mkdirSync, readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { dataOf, example, idsOf, READ_AND_DRAFT, tenant } from './example.js';

const made = example();

test('an inbox.db of the first version keeps its changes, and gets the newer sample data', async () => {
  mkdirSync(made.path('state'));
  new Database(made.path('state/inbox.db'))
    .exec(readFileSync(new URL('fixtures/first-inbox.sql', import.meta.url), 'utf8'))
    .exec("insert into drafts values ('early', 1, 'thr_pricing', 'Kept'); delete from suppressions")
    .close();
  const api = await tenant(made, await made.serve(), READ_AND_DRAFT, 'early');

  expect((await dataOf(api, 'get_thread', { thread_id: 'thr_pricing' })).drafts).toMatchObject([{ body: 'Kept' }]);
  expect(idsOf(await dataOf(api, 'list_threads')).slice(3)).toEqual(['thr_unsubscribe', 'thr_injection']);
  expect((await dataOf(api, 'search_contacts')).contacts.map((it) => it.suppressed)).toEqual(Array(5).fill(false));
  expect((await dataOf(api, 'get_workspace')).credits).toBe(10);
});
