import { clockOf } from './clock.js';
import type { Store } from './store.js';

export const WINDOW_MS = 60_000;

/** Counts `requests` in a window, which starts now if none is under way. Gives the count with them. */
export async function addToWindow(
  store: Store,
  id: string,
  requests: number,
  windowMs = WINDOW_MS,
): Promise<{ used: number; resets_at: number }> {
  const clock = clockOf(store);
  await clock.ready();
  const now = clock.now();
  return store.write((db) =>
    db
      .insertInto('rate_windows')
      .values({ id, used: requests, resets_at: now + windowMs })
      .onConflict((conflict) =>
        conflict.column('id').doUpdateSet((row) => {
          const ifOver = () => row.case().when('rate_windows.resets_at', '<=', now);
          return {
            used: ifOver()
              .then(row.ref('excluded.used'))
              .else(row('rate_windows.used', '+', row.ref('excluded.used')))
              .end(),
            // No window ends further off than its length, whatever clock began it.
            resets_at: ifOver()
              .then(row.ref('excluded.resets_at'))
              .when('rate_windows.resets_at', '>', row.ref('excluded.resets_at'))
              .then(row.ref('excluded.resets_at'))
              .else(row.ref('rate_windows.resets_at'))
              .end(),
          };
        }),
      )
      .returning(['used', 'resets_at'])
      .executeTakeFirstOrThrow(),
  );
}

/** The window of that id, if one is under way. */
export async function findWindow(store: Store, id: string): Promise<{ used: number; resets_at: number } | undefined> {
  const clock = clockOf(store);
  await clock.ready();
  return store.read((db) =>
    db
      .selectFrom('rate_windows')
      .select(['used', 'resets_at'])
      .where('id', '=', id)
      .where('resets_at', '>', clock.now())
      .executeTakeFirst(),
  );
}
