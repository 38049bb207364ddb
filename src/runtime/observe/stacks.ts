// Only `toolc dev` keeps stacks. They are in the store, since each save replaces its process.
import { shorten } from '../../base/words.js';
import { ExpiringRecords } from '../../store/expiring-records.js';
import type { Store } from '../../store/store.js';
import { describeError, type Log } from '../log.js';

const KEPT_MS = 12 * 3_600_000;
const MAX_LENGTH = 10_000;
const NOT_AN_ERROR = 'What was thrown is not an Error, and so has no stack. The log has its value.';

const stacksIn = (store: Store) => new ExpiringRecords<string>(store, 'Stack');

/** A log that also keeps the error that each request fails with. */
export function withStackRecording(log: Log, store: Store): Log {
  return {
    debug: (...entry) => log.debug(...entry),
    info: (...entry) => log.info(...entry),
    warn: (...entry) => log.warn(...entry),
    error(message, fields) {
      log.error(message, fields);
      const { request_id: requestId, error } = fields ?? {};
      if (typeof requestId !== 'string' || error === undefined) return;
      const text = error instanceof Error ? describeError(error) : typeof error === 'string' ? error : NOT_AN_ERROR;
      // The log has it, whether or not the store takes it.
      stacksIn(store)
        .put(requestId, shorten(text, MAX_LENGTH), KEPT_MS)
        .catch(() => {});
    },
  };
}

export async function findStack(store: Store, requestId: string): Promise<string | undefined> {
  return (await stacksIn(store).find(requestId))?.content;
}
