// Pages of the audit, at a cost that does not grow with it. Each choice of filters has an index that ends in the outcome
// and the time. There are few outcomes, so "any outcome" is a merge of the newest records of each.
import { type SqlBool, sql } from 'kysely';
import type { AuditRecord } from './audit.js';
import type { Database, Index } from './driver.js';
import type { Store } from './store.js';

/** A write is `unknown` while it runs. Leaving those out means that its end adds to each index, and moves nothing. */
const ENDED = "outcome <> 'unknown'";
const UNENDED = "outcome = 'unknown'";

export const AUDIT_INDEXES: Index[] = [
  { name: 'audit_by_org', table: 'audit', on: `(org, outcome, at) where ${ENDED}` },
  { name: 'audit_by_subject', table: 'audit', on: `(org, subject, outcome, at) where ${ENDED}` },
  { name: 'audit_by_tool', table: 'audit', on: `(org, tool, outcome, at) where ${ENDED}` },
  { name: 'audit_by_subject_and_tool', table: 'audit', on: `(org, subject, tool, outcome, at) where ${ENDED}` },
  { name: 'audit_unended', table: 'audit', on: `(org, at) where ${UNENDED}` },
];

/** Whose records. Those of no organization are of requests whose credential was missing or unknown. */
export interface AuditOwner {
  org: string | null;
  subject?: string;
}

export interface AuditSearch {
  /** Each is one range of an index. */
  parts: (AuditOwner & { tool?: string; outcome: string })[];
  since: number;
  until: number;
  /** How many of the records at `until` were on earlier pages. */
  skip: number;
  limit: number;
}

function recordsOf(db: Database, { org, subject, tool }: AuditOwner & { tool?: string }) {
  const records = db.selectFrom('audit').where('org', org === null ? 'is' : '=', org);
  const own = subject === undefined ? records : records.where('subject', '=', subject);
  return tool === undefined ? own : own.where('tool', '=', tool);
}

/** The outcomes that an owner's ended calls have had. It steps from each to the next in the index. */
export async function outcomesOf(store: Store, owner: AuditOwner): Promise<string[]> {
  const { rows } = await store.read((db) => {
    const first = recordsOf(db, owner).select('outcome').where(sql.raw<SqlBool>(ENDED)).orderBy('outcome').limit(1);
    const next = first.where('outcome', '>', sql.ref<string>('seen.code'));
    return sql<{ code: string }>`
      with recursive seen (code) as (select ${first} union all select ${next} from seen where code is not null)
      select code from seen where code is not null`.execute(db);
  });
  return rows.map(({ code }) => code);
}

const COLUMNS = [
  ...(['at', 'request_id', 'id', 'subject', 'credential_id', 'route', 'tool', 'outcome'] as const),
  ...(['duration_ms', 'count', 'reason', 'asked_by', 'approved_by'] as const),
];
export type FoundRecord = Pick<AuditRecord, (typeof COLUMNS)[number]>;

/** The records that match, newest first, without their arguments. */
export async function searchAudit(
  store: Store,
  { parts, since, until, skip, limit }: AuditSearch,
): Promise<FoundRecord[]> {
  if (parts.length === 0) return [];
  // Records of one millisecond must come in the same order for every page.
  const order = sql`order by at desc, request_id, id, tool, outcome`;
  const { rows } = await store.read((db) => {
    const ranges = parts.map(({ outcome, ...owner }) =>
      recordsOf(db, owner).where(
        outcome === 'unknown' ? sql.raw<SqlBool>(UNENDED) : sql<SqlBool>`${sql.raw(ENDED)} and outcome = ${outcome}`,
      ),
    );
    // The indexes alone tell how far back the page goes, so only its own records are read.
    const times = ranges.map((range) => {
      const newest = range.select('at').where('at', '>=', since).where('at', '<=', until).orderBy('at', 'desc');
      return sql`select at from ${newest.limit(skip + limit)} as newest`;
    });
    const records = ranges.map((range) => {
      const all = range.select(COLUMNS).where('at', '<=', until).where(sql<SqlBool>`at >= (select min(at) from page)`);
      return sql`select * from ${all} as records`;
    });
    return sql<FoundRecord>`
      with page as materialized (${sql.join(times, sql` union all `)} order by at desc limit ${skip + limit})
      ${sql.join(records, sql` union all `)} ${order} limit ${limit} offset ${skip}`.execute(db);
  });
  return rows;
}
