import type { Store } from './store.js';

/** Keeps a statement well within the number of parameters that either database takes. */
const ROWS_AT_ONCE = 100;

/** 0 for an organization that has never had a definition. */
export async function revisionOf(store: Store, org: string): Promise<number> {
  const row = await store.read((db) =>
    db.selectFrom('organizations').select('revision').where('id', '=', org).executeTakeFirst(),
  );
  return row?.revision ?? 0;
}

/** Every definition's id, with the content of those that were written after the revision `since`. */
export function readDefinitions(
  store: Store,
  org: string,
  since: number,
): Promise<{ id: string; content: string | null }[]> {
  return store.read((db) =>
    db
      .selectFrom('definitions')
      .select((row) => ['id', row.case().when('revision', '>', since).then(row.ref('content')).end().as('content')])
      .where('org', '=', org)
      .execute(),
  );
}

/** Writes contents by id, and deletes where there is none. Gives `false`, with nothing changed, if the organization is no longer at `known`. */
export function writeDefinitions(
  store: Store,
  org: string,
  known: number,
  changes: [id: string, content: string | undefined][],
): Promise<boolean> {
  const revision = known + 1;
  return store.transact(async (db) => {
    const isWon = await db
      .insertInto('organizations')
      .values({ id: org, revision })
      .onConflict((conflict) =>
        conflict.column('id').doUpdateSet({ revision }).where('organizations.revision', '=', known),
      )
      .returning('revision')
      .executeTakeFirst();
    if (!isWon) return false;
    for (let start = 0; start < changes.length; start += ROWS_AT_ONCE) {
      const some = changes.slice(start, start + ROWS_AT_ONCE);
      const rows = some.flatMap(([id, content]) => (content === undefined ? [] : { id, org, revision, content }));
      await db
        .deleteFrom('definitions')
        .where('org', '=', org)
        .where(
          'id',
          'in',
          some.map(([id]) => id),
        )
        .execute();
      if (rows.length > 0) await db.insertInto('definitions').values(rows).execute();
    }
    return true;
  });
}
