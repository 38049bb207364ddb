import { sql } from 'kysely';
import { batched } from './batch.js';
import { bulkInsert } from './bulk-insert.js';
import type { Database } from './driver.js';
import type { Store } from './store.js';
import type { Tables } from './tables.js';

export type AuditRecord = Tables['audit'];

export const auditInserter = () => bulkInsert((db, records: AuditRecord[]) => db.insertInto('audit').values(records));

export function auditWriter(store: Store): (record: AuditRecord) => Promise<unknown> {
  return batched(store, auditInserter());
}

type AuditOutcome = Pick<AuditRecord, 'at' | 'id' | 'outcome' | 'duration_ms' | 'reason'>;

/** Makes the function that gives a write's record its outcome, or adds the record if its start never reached the store. */
export function auditEnder(store: Store): (record: AuditRecord) => Promise<unknown> {
  const insert = auditInserter();
  const update = bulkInsert((db, outcomes: AuditOutcome[]) => {
    const rows = outcomes.map(
      (it) =>
        sql`(cast(${it.at} as bigint), ${it.id}, ${it.outcome}, cast(${it.duration_ms} as integer), ${it.reason})`,
    );
    // Both databases call the columns of a list of values column1, column2 and so on.
    return (
      db
        .with('ended', () => sql`(values ${sql.join(rows)})`)
        .updateTable('audit')
        .from('ended')
        .set({ outcome: sql`column3`, duration_ms: sql`column4`, reason: sql`column5` })
        .where(sql<boolean>`at = column1 and id = column2`)
        // Without a range, PostgreSQL joins by reading the whole table.
        .where(sql<boolean>`at between (select min(column1) from ended) and (select max(column1) from ended)`)
        .returning('audit.id')
    );
  });
  return batched(store, async (db: Database, records: AuditRecord[]) => {
    const outcomes = records.map(({ at, id, outcome, duration_ms, reason }) => ({
      at,
      id,
      outcome,
      duration_ms,
      reason,
    }));
    const found = new Set((await update(db, outcomes)).map(({ id }) => id));
    if (found.size < records.length)
      await insert(
        db,
        records.filter(({ id }) => !found.has(id)),
      );
  });
}

export interface AuditQuery {
  /** Columns that must have these values. */
  equal: Partial<Record<'org' | 'subject' | 'credential_id' | 'tool' | 'outcome' | 'request_id', string>>;
  since: number;
  limit: number;
}

/** The newest records that match, oldest first. */
export async function readAudit(store: Store, { equal, since, limit }: AuditQuery): Promise<AuditRecord[]> {
  const records = await store.read((db) =>
    db
      .selectFrom('audit')
      .selectAll()
      .where('at', '>=', since)
      .where((row) => row.and(equal))
      .orderBy('at', 'desc')
      .limit(limit)
      .execute(),
  );
  return records.reverse().map(({ id: _, ...record }) => record);
}
