import { ToolError } from 'toolc/runtime';
import type { Handler } from '../../generated/types.js';
import { requireCampaign } from '../_workspace/campaigns.js';
import { workspaceOf } from '../_workspace/database.js';

const setCampaignStatus: Handler<'set_campaign_status'> = ({ campaign_id, status }, context) => {
  // The need depends on an argument, so the YAML cannot state it. It is asked before any effect.
  if (status === 'sending') context.requireScope('SEND_CAMPAIGNS');

  const workspace = workspaceOf(context.caller);
  return workspace.transaction(() => {
    const campaign = requireCampaign(context.caller, campaign_id);
    if (campaign.status === 'completed' && status !== 'completed')
      throw new ToolError('This campaign is completed, and cannot be started or paused. Leave it as it is.');

    workspace.run('update campaigns set status = @status where org = @org and id = @campaign_id', {
      campaign_id,
      status,
    });
    return { campaign: { ...campaign, status } };
  });
};

export default setCampaignStatus;
