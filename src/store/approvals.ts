import { hash } from 'node:crypto';
import { sql } from 'kysely';
import { lockOrg } from './org-lock.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

export type ApprovalRow = Tables['approvals'];

/** Where a page of a list ended: the time that it is ordered by, and the id. */
export type Position = [time: number, id: string];

/** An account can be all that an application says of a person, which is too long for PostgreSQL's index. */
export const deciderOf = (account: string): string => hash('sha256', account, 'base64url');

/** As an expression, it cannot lead the database to the index by tool, which also holds all that has expired. */
const isOfTools = (tools: string[]) => sql<boolean>`tool || '' in (${sql.join(tools)})`;

export function findApproval(store: Store, by: 'id' | 'call_hash', value: string): Promise<ApprovalRow | undefined> {
  return store.read((db) => db.selectFrom('approvals').selectAll().where(by, '=', value).executeTakeFirst());
}

/** Adds a row, unless its credential or organization has its `most` waiting for `tools`, or its id or call has a row. */
export function addApproval(
  store: Store,
  row: ApprovalRow,
  most: { credential: number; organization: number },
  tools: string[],
): Promise<'added' | 'exists' | keyof typeof most> {
  return store.transact(async (db) => {
    await lockOrg(db, 'approvals', row.org, row.ends_at);
    const waiting = await db
      .selectFrom('approvals')
      .select(({ fn }) => [
        fn.countAll<number>().as('organization'),
        fn.countAll<number>().filterWhere('credential_id', '=', row.credential_id).as('credential'),
      ])
      .where((it) => it.and({ org: row.org, status: 'pending' }))
      .where('ends_at', '>', row.asked_at)
      .where(isOfTools(tools))
      .executeTakeFirstOrThrow();
    if (waiting.credential >= most.credential) return 'credential';
    if (waiting.organization >= most.organization) return 'organization';
    const added = await db
      .insertInto('approvals')
      .values(row)
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .executeTakeFirst();
    return added ? 'added' : 'exists';
  });
}

/** Changes a row that is still as it was `seen`, and gives it. Of all who try, in whichever process, one succeeds. */
export function changeApproval(
  store: Store,
  seen: ApprovalRow,
  changes: Partial<ApprovalRow>,
): Promise<ApprovalRow | undefined> {
  return store.write((db) =>
    db
      .updateTable('approvals')
      .set({ ...changes, revision: seen.revision + 1 })
      .where((it) => it.and({ id: seen.id, revision: seen.revision }))
      .returningAll()
      .executeTakeFirst(),
  );
}

export const UNDECIDED = { status: 'pending', decider: null, decided_at: null, decision: null } as const;

/** The calls that a person has approved, and that have not run, wait for a decision again. */
export async function voidApprovalsOf(store: Store, account: string): Promise<void> {
  await store.write((db) =>
    db
      .updateTable('approvals')
      .set((it) => ({ ...UNDECIDED, revision: it('revision', '+', 1) }))
      .where((it) => it.and({ decider: deciderOf(account), status: 'approved' }))
      .execute(),
  );
}

export interface ApprovalQuery {
  org: string;
  /** Not empty. */
  tools: string[];
  after?: Position;
  limit: number;
}

/** Those that wait at `now`, the first to expire first. */
export function waitingApprovals(store: Store, query: ApprovalQuery, now: number): Promise<ApprovalRow[]> {
  const { org, tools, after, limit } = query;
  const [time, id] = after && after[0] > now ? after : [now + 1, ''];
  return store.read((db) =>
    db
      .selectFrom('approvals')
      .selectAll()
      .where((it) => it.and({ org, status: 'pending' }))
      .where(sql<boolean>`(ends_at, id) > (${time}, ${id})`)
      .where(isOfTools(tools))
      .orderBy('ends_at')
      .orderBy('id')
      .limit(limit)
      .execute(),
  );
}

/** The last to be decided first. Each tool is asked for apart, so that no other tool's rows are read to find a rare one's. */
export async function decidedApprovals(store: Store, query: ApprovalQuery): Promise<ApprovalRow[]> {
  const { org, tools, after: [time, id] = [Number.MAX_SAFE_INTEGER, ''], limit } = query;
  return store.read(async (db) => {
    const ids: string[] = [];
    for (const tool of tools) {
      const newest = await db
        .selectFrom('approvals')
        .select('id')
        .where((it) => it.and({ org, tool }))
        .where(sql<boolean>`(decided_at, id) < (${time}, ${id})`)
        .orderBy('decided_at', 'desc')
        .orderBy('id', 'desc')
        .limit(limit)
        .execute();
      ids.push(...newest.map((it) => it.id));
    }
    if (ids.length === 0) return [];
    const found = db.selectFrom('approvals').selectAll().where('id', 'in', ids);
    return found.orderBy('decided_at', 'desc').orderBy('id', 'desc').limit(limit).execute();
  });
}
