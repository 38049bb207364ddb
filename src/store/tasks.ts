import { lockOrg } from './org-lock.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

export type TaskRow = Tables['tasks'];

export function findTask(store: Store, id: string): Promise<TaskRow | undefined> {
  return store.read((db) => db.selectFrom('tasks').selectAll().where('id', '=', id).executeTakeFirst());
}

/** Adds a row, unless its caller or organization has its `most` running. */
export function addTask(
  store: Store,
  row: TaskRow,
  most: { caller: number; organization: number },
): Promise<'added' | keyof typeof most> {
  return store.transact(async (db) => {
    await lockOrg(db, 'tasks', row.org, row.expires_at);
    const running = await db
      .selectFrom('tasks')
      .select(({ fn }) => [
        fn.countAll<number>().as('organization'),
        fn.countAll<number>().filterWhere('owner', '=', row.owner).as('caller'),
      ])
      .where('org', '=', row.org)
      .where('lease_until', '>', row.created_at)
      .executeTakeFirstOrThrow();
    if (running.caller >= most.caller) return 'caller';
    if (running.organization >= most.organization) return 'organization';
    await db.insertInto('tasks').values(row).execute();
    return 'added';
  });
}

/** Changes a row that still has the `expected` values, and gives it. Of all who try, in whichever process, one succeeds. */
export function changeTask(
  store: Store,
  expected: Pick<TaskRow, 'id'> & Partial<TaskRow>,
  changes: Partial<TaskRow>,
): Promise<TaskRow | undefined> {
  return store.write((db) =>
    db
      .updateTable('tasks')
      .set(changes)
      .where((it) => it.and(expected))
      .returningAll()
      .executeTakeFirst(),
  );
}

/** Renews the leases that are still held, and gives what others may have written to those rows. */
export function renewTasks(store: Store, ids: string[], until: number) {
  return store.write((db) =>
    db
      .updateTable('tasks')
      .set({ lease_until: until })
      .where('id', 'in', ids)
      .where('lease_until', '>', 0)
      .returning(['id', 'status', 'answers'])
      .execute(),
  );
}

export async function deleteTask(store: Store, id: string): Promise<void> {
  await store.write((db) => db.deleteFrom('tasks').where('id', '=', id).execute());
}
