import { type Caller, ToolError } from 'toolc/runtime';
import type { Thread } from '../../generated/types.js';
import { workspaceOf } from './database.js';

/** SQLite has neither booleans nor arrays. */
type ThreadRow = Omit<Thread, 'unread' | 'labels'> & { unread: number; labels: string };

// Every inbox tool finds its threads through this query, which is what makes `appliesLimits: [mailbox]` true.
const VISIBLE = `
  select id, mailbox_id, subject, contact_name, contact_email, unread, labels, last_message_at from threads
  where org = @org and (@mailboxes is null or mailbox_id in (select value from json_each(@mailboxes)))`;

const BY_ID = `${VISIBLE} and id = @id`;

const NEWEST = `${VISIBLE}
  and (unread or not @unreadOnly)
  and (@label is null or @label in (select value from json_each(labels)))
  order by last_message_at desc limit @limit`;

export function newestThreads(
  caller: Caller,
  filter: { unreadOnly: boolean; label?: string; limit: number },
): Thread[] {
  const rows = workspaceOf(caller).all<ThreadRow>(NEWEST, {
    mailboxes: mailboxesOf(caller),
    unreadOnly: Number(filter.unreadOnly),
    label: filter.label ?? null,
    limit: filter.limit,
  });
  return rows.map(toThread);
}

/** A thread outside the caller's mailboxes is refused as one that does not exist, so its id gives nothing away. */
export function requireThread(caller: Caller, id: string): Thread {
  const row = workspaceOf(caller).get<ThreadRow>(BY_ID, { mailboxes: mailboxesOf(caller), id });
  if (!row) throw new ToolError('No conversation has that thread_id. Call list_threads for the ids.');
  return toThread(row);
}

/** Null for a caller without the limit. An empty list is a limit that allows no mailbox. */
function mailboxesOf({ limits }: Caller): string | null {
  return limits.mailbox ? JSON.stringify(limits.mailbox) : null;
}

function toThread(row: ThreadRow): Thread {
  return { ...row, unread: row.unread === 1, labels: JSON.parse(row.labels) };
}
