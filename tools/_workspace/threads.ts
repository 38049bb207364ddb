import { type Caller, ToolError } from 'toolc/runtime';
import type { Draft, Message, Thread } from '../../generated/types.js';
import { workspaceOf } from './database.js';
import type { Mail } from './mail.js';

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
    mailboxes: mailboxLimit(caller),
    unreadOnly: Number(filter.unreadOnly),
    label: filter.label ?? null,
    limit: filter.limit,
  });
  return rows.map(toThread);
}

/** A thread outside the caller's mailboxes is refused as one that does not exist, so its id gives nothing away. */
export function requireThread(caller: Caller, id: string): Thread {
  const row = workspaceOf(caller).get<ThreadRow>(BY_ID, { mailboxes: mailboxLimit(caller), id });
  if (!row) throw new ToolError('No conversation has that thread_id. Call list_threads for the ids.');
  return toThread(row);
}

export function messagesOf(caller: Caller, thread: Thread): Message[] {
  return workspaceOf(caller).all<Message>(
    'select direction, body, sent_at from messages where org = @org and thread_id = @id order by sent_at, rowid',
    { id: thread.id },
  );
}

/** Drafts are numbered within an organization, so that an id says nothing of other tenants' work. */
export function saveDraft(caller: Caller, thread: Thread, body: string): Draft {
  return workspaceOf(caller).get(
    `insert into drafts (org, number, thread_id, body)
     select @org, coalesce(max(number), 0) + 1, @id, @body from drafts where org = @org
     returning id, thread_id, body`,
    { id: thread.id, body },
  ) as Draft;
}

/** Records a mail that has been sent as a new conversation, and gives its id. */
export function startThread(caller: Caller, { mailboxId, to, subject, text }: Mail, messageId: string): string {
  const workspace = workspaceOf(caller);
  const sent = { mailboxId, ...to, subject, text, messageId, now: new Date().toISOString() };
  return workspace.transaction(() => {
    const { id } = workspace.get(
      `insert into threads
       select @org, 'thr_' || (count(*) + 1), @mailboxId, @subject, @name, @address, false, '[]', @now
       from threads where org = @org returning id`,
      sent,
    ) as { id: string };
    workspace.run(`insert into messages values (@org, @id, @messageId, 'outbound', @text, @now)`, { ...sent, id });
    return id;
  });
}

/** Null for a caller without the limit. An empty list is a limit that allows no mailbox. */
function mailboxLimit({ limits }: Caller): string | null {
  return limits.mailbox ? JSON.stringify(limits.mailbox) : null;
}

function toThread(row: ThreadRow): Thread {
  return { ...row, unread: row.unread === 1, labels: JSON.parse(row.labels) };
}
