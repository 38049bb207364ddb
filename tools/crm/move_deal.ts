import { ToolError } from 'toolc/runtime';
import type { Deal, Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const moveDeal: Handler<'move_deal'> = async ({ deal_id, stage }, { caller, ask, canAsk }) => {
  const workspace = workspaceOf(caller);
  const before = workspace.get<Deal>('select stage, value_usd from deals where org = @org and id = @deal_id', {
    deal_id,
  });
  if (!before) throw new ToolError('No deal has that deal_id. Call list_deals for the ids.');

  let { value_usd } = before;
  // The question comes before the change, since the handler runs again once it is answered.
  if (stage === 'won' && before.stage !== 'won' && canAsk()) {
    const answer = await ask({
      message: 'What was the deal worth in the end? Decline to keep its present value.',
      schema: {
        type: 'object',
        properties: { value_usd: { type: 'integer', title: 'Value in US dollars', minimum: 0, default: value_usd } },
        required: ['value_usd'],
      },
    });
    if (answer.action === 'cancel') throw new ToolError('The user closed the question, so the deal was not moved.');
    if (answer.action === 'accept') value_usd = answer.content.value_usd;
  }

  const deal = workspace.get<Deal>(
    `update deals set stage = @stage, value_usd = @value_usd where org = @org and id = @deal_id
     returning id, title, contact_email, stage, value_usd`,
    { deal_id, stage, value_usd },
  ) as Deal;
  return { deal };
};

export default moveDeal;
