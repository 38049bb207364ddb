import { ToolError } from 'toolc/runtime';
import type { Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const deleteContact: Handler<'delete_contact'> = ({ email }, { caller }) => {
  const workspace = workspaceOf(caller);
  return workspace.transaction(() => {
    const contact = workspace.get<{ email: string }>(
      'delete from contacts where org = @org and email = @email returning email',
      { email },
    );
    if (!contact) throw new ToolError('No contact has that address. Call search_contacts to find it.');
    workspace.run('delete from segment_contacts where org = @org and email = @email', { email });
    return { deleted: contact.email };
  });
};

export default deleteContact;
