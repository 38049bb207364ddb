import { resolve } from 'node:path';

/** The folder that holds the example's database and outbox, beside toolc's own state. */
export function stateDir(): string {
  return resolve(process.env.TOOLC_STATE_DIR || '.toolc');
}
