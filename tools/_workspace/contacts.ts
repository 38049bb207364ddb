import { type Caller, ToolError } from 'toolc/runtime';
import type { Contact, Segment } from '../../generated/types.js';
import { workspaceOf } from './database.js';

const CONTACTS = `
  select email, name, company, email in (select email from suppressions where org = @org) as suppressed
  from contacts where org = @org`;

/** The contacts that meet `condition`, which is SQL from a handler and never from an argument. */
export function contactsWhere(
  caller: Caller,
  condition: string,
  values: Record<string, string | number | null>,
  limit = 100,
): Contact[] {
  return workspaceOf(caller)
    .all<Omit<Contact, 'suppressed'> & { suppressed: number }>(
      `${CONTACTS} and (${condition}) order by email limit @limit`,
      { ...values, limit },
    )
    .map((row) => ({ ...row, suppressed: row.suppressed === 1 }));
}

/** A new contact is in no segment, so no campaign reaches it. */
export function addContact(caller: Caller, { email, name, company }: Omit<Contact, 'suppressed'>): Contact {
  const added = workspaceOf(caller).get(
    'insert or ignore into contacts values (@org, @email, @name, @company) returning email',
    { email, name, company },
  );
  if (!added) throw new ToolError('A contact already has that address. search_contacts finds it.');
  return contactsWhere(caller, 'email = @email', { email })[0] as Contact;
}

export function segmentsOf(caller: Caller): Segment[] {
  return workspaceOf(caller).all<Segment>(
    `select id, name, (select count(*) from segment_contacts where org = @org and segment_id = id) as contacts
     from segments where org = @org order by id`,
  );
}

export function requireSegment(caller: Caller, id: string): Segment {
  const segment = segmentsOf(caller).find((it) => it.id === id);
  if (!segment) throw new ToolError('No segment has that segment_id. Call list_segments for the ids.');
  return segment;
}
