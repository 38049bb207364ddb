import { ToolError } from 'toolc/runtime';
import type { Deal, Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const moveDeal: Handler<'move_deal'> = ({ deal_id, stage }, { caller }) => {
  const deal = workspaceOf(caller).get<Deal>(
    `update deals set stage = @stage where org = @org and id = @deal_id
     returning id, title, contact_email, stage, value_usd`,
    { deal_id, stage },
  );
  if (!deal) throw new ToolError('No deal has that deal_id. Call list_deals for the ids.');
  return { deal };
};

export default moveDeal;
