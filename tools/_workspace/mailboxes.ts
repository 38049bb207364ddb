import { type Caller, ToolError } from 'toolc/runtime';
import { workspaceOf } from './database.js';

export interface Mailbox {
  id: string;
  name: string;
  email: string;
}

/** The mailboxes that the caller may use. An empty limit allows none. */
export function mailboxesOf(caller: Caller): Mailbox[] {
  return workspaceOf(caller)
    .all<Mailbox>('select id, name, email from mailboxes where org = @org order by id')
    .filter(({ id }) => caller.limits.mailbox?.includes(id) ?? true);
}

/** A mailbox outside the caller's limit is refused as one that does not exist. */
export function requireMailbox(caller: Caller, id: string): Mailbox {
  const mailbox = mailboxesOf(caller).find((it) => it.id === id);
  if (!mailbox) throw new ToolError('No mailbox has that mailbox_id. Call list_mailboxes for the ids.');
  return mailbox;
}
