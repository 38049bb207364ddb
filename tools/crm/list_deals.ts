import type { Deal, Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const listDeals: Handler<'list_deals'> = ({ stage, limit }, { caller }) => {
  const deals = workspaceOf(caller).all<Deal>(
    `select id, title, contact_email, stage, value_usd from deals
     where org = @org and (@stage is null or stage = @stage) order by value_usd desc limit @limit`,
    { stage: stage ?? null, limit },
  );
  return { deals };
};

export default listDeals;
