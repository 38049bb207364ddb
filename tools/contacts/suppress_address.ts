import type { Handler, Output } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const suppressAddress: Handler<'suppress_address'> = ({ email, reason }, { caller }) => {
  return workspaceOf(caller).get(
    `insert into suppressions values (@org, @email, @reason)
     on conflict do update set reason = reason returning email, reason`,
    { email, reason },
  ) as Output<'suppress_address'>;
};

export default suppressAddress;
