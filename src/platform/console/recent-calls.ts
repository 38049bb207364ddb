import { seesEverything } from '../../runtime/gate.js';
import { readAudit } from '../../store/audit.js';
import { listKeys } from '../../store/keys.js';
import { listUsers } from '../../store/users.js';
import type { ConsoleRequest } from './request.js';
import type { CallRow } from './shapes.js';
import { callerOf } from './viewers.js';

const MAX_CALLS = 100;
/** The audit is indexed by time alone, so this bounds the search for an organization that seldom calls. */
const RECENT_MS = 7 * 86_400_000;

/** The person's own part of the audit, or all of the organization's, newest first. Arguments are left out even where they are kept. */
export async function recentCalls({ server, person }: ConsoleRequest): Promise<CallRow[]> {
  const { org, subject } = person;
  const equal = seesEverything(callerOf(person)) ? { org } : { org, subject };
  await server.observer.trail.flush();
  const records = await readAudit(server.store, { equal, since: Date.now() - RECENT_MS, limit: MAX_CALLS });
  const names = new Map((await listKeys(server.store, org)).map(({ id, name }) => [id, name]));
  for (const { id, email } of await listUsers(server.store, org)) names.set(id, email);
  names.set(person.subject, person.name);
  return records.reverse().map(({ request_id, at, tool, route, subject, outcome, duration_ms, count }) => ({
    requestId: request_id,
    at: Number(at),
    tool,
    route,
    who: names.get(subject ?? '') || subject,
    outcome,
    ms: duration_ms,
    count,
  }));
}
