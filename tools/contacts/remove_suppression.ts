import { ToolError } from 'toolc/runtime';
import type { Handler, Output } from '../../generated/types.js';
import { isBeingMailed } from '../_workspace/campaigns.js';
import { workspaceOf } from '../_workspace/database.js';

const removeSuppression: Handler<'remove_suppression'> = ({ email }, { caller, requireScope }) => {
  const workspace = workspaceOf(caller);
  return workspace.transaction(() => {
    // In a segment that is being mailed, the address becomes a recipient at once.
    const segments = workspace.all<{ segment_id: string }>(
      'select segment_id from segment_contacts where org = @org and email = @email',
      { email },
    );
    if (segments.some(({ segment_id }) => isBeingMailed(caller, segment_id))) requireScope('SEND_CAMPAIGNS');

    const removed = workspace.get<Output<'remove_suppression'>>(
      'delete from suppressions where org = @org and email = @email returning email, reason',
      { email },
    );
    if (!removed)
      throw new ToolError('That address is not suppressed, so there is nothing to lift. Check its spelling.');
    return removed;
  });
};

export default removeSuppression;
