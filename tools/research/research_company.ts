import type { Deal, Handler } from '../../generated/types.js';
import { contactsWhere } from '../_workspace/contacts.js';
import { workspaceOf } from '../_workspace/database.js';

const researchCompany: Handler<'research_company'> = ({ domain }, { caller }) => {
  const values = { ending: `@${domain.toLowerCase()}` };
  const contacts = contactsWhere(caller, 'lower(substr(email, -length(@ending))) = @ending', values);
  const deals = workspaceOf(caller).all<Deal>(
    `select id, title, contact_email, stage, value_usd from deals
     where org = @org and lower(substr(contact_email, -length(@ending))) = @ending order by value_usd desc`,
    values,
  );
  return { contacts, deals };
};

export default researchCompany;
