import { ToolError } from 'toolc/runtime';
import type { Handler, Lead } from '../../generated/types.js';
import { addContact } from '../_workspace/contacts.js';
import { workspaceOf } from '../_workspace/database.js';

const importLead: Handler<'import_lead'> = ({ lead_id }, { caller }) => {
  const lead = workspaceOf(caller).get<Lead>(
    'select id, email, name, company, job_title from leads where org = @org and id = @lead_id',
    { lead_id },
  );
  if (!lead) throw new ToolError('No lead has that lead_id. Call search_leads for the ids.');
  return { contact: addContact(caller, lead) };
};

export default importLead;
