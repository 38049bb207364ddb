import { ToolError } from 'toolc/runtime';
import type { Handler } from '../../generated/types.js';
import { isBeingMailed } from '../_workspace/campaigns.js';
import { requireSegment } from '../_workspace/contacts.js';
import { workspaceOf } from '../_workspace/database.js';

const addContactsToSegment: Handler<'add_contacts_to_segment'> = ({ segment_id, emails }, { caller, requireScope }) => {
  const workspace = workspaceOf(caller);
  return workspace.transaction(() => {
    requireSegment(caller, segment_id);
    if (isBeingMailed(caller, segment_id)) requireScope('SEND_CAMPAIGNS');
    for (const [index, email] of emails.entries()) {
      if (!workspace.get('select 1 from contacts where org = @org and email = @email', { email }))
        throw new ToolError(`emails[${index}] is not a contact, so nobody was added. Call create_contact first.`);
      workspace.run('insert or ignore into segment_contacts values (@org, @segment_id, @email)', { segment_id, email });
    }
    return { segment: requireSegment(caller, segment_id) };
  });
};

export default addContactsToSegment;
