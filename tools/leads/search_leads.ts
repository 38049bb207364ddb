import type { Handler, Lead } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const searchLeads: Handler<'search_leads'> = ({ query, limit }, { caller }) => {
  const leads = workspaceOf(caller).all<Lead>(
    `select id, email, name, company, job_title from leads
     where org = @org and instr(lower(name || ' ' || company || ' ' || job_title), lower(@query))
       and lower(email) not in (select lower(email) from contacts where org = @org)
     order by id limit @limit`,
    { query, limit },
  );
  return { leads };
};

export default searchLeads;
