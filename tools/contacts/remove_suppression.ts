import { ToolError } from 'toolc/runtime';
import type { Handler, Output } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const removeSuppression: Handler<'remove_suppression'> = ({ email }, { caller }) => {
  const removed = workspaceOf(caller).get<Output<'remove_suppression'>>(
    'delete from suppressions where org = @org and email = @email returning email, reason',
    { email },
  );
  if (!removed) throw new ToolError('That address is not suppressed, so there is nothing to lift. Check its spelling.');
  return removed;
};

export default removeSuppression;
