import type { Handler } from '../../generated/types.js';
import { contactsWhere, requireSegment } from '../_workspace/contacts.js';

const MATCHES = `
  instr(lower(email || ' ' || name || ' ' || company), lower(@query))
  and (@segment is null or email in (select email from segment_contacts where org = @org and segment_id = @segment))`;

const searchContacts: Handler<'search_contacts'> = ({ query, segment_id, limit }, { caller }) => {
  if (segment_id) requireSegment(caller, segment_id);
  return { contacts: contactsWhere(caller, MATCHES, { query, segment: segment_id ?? null }, limit) };
};

export default searchContacts;
