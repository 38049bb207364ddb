import { hash } from 'node:crypto';
import type { Database } from './driver.js';

/** Makes replicas count an organization's rows of one `kind` in turn, by locking a row until the commit. Upkeep clears it after `until`. */
export async function lockOrg(db: Database, kind: string, org: string, until: number): Promise<void> {
  await db
    .insertInto('rate_windows')
    .values({ id: `${kind} ${hash('sha256', org, 'base64url')}`, used: 0, resets_at: until })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ used: 0 }))
    .execute();
}
