import { ToolError } from 'toolc/runtime';
import type { Handler } from '../../generated/types.js';
import { requireCampaign } from '../_workspace/campaigns.js';
import { requireSegment } from '../_workspace/contacts.js';
import { workspaceOf } from '../_workspace/database.js';

const linkSegmentToCampaign: Handler<'link_segment_to_campaign'> = (
  { campaign_id, segment_id },
  { caller, requireScope },
) => {
  const workspace = workspaceOf(caller);
  // One transaction, so that the campaign cannot start between the check and the link.
  return workspace.transaction(() => {
    const { status } = requireCampaign(caller, campaign_id);
    if (status === 'sending') requireScope('SEND_CAMPAIGNS');
    if (status === 'completed') throw new ToolError('This campaign is completed, and takes no more recipients.');
    requireSegment(caller, segment_id);
    workspace.run('insert or ignore into campaign_segments values (@org, @campaign_id, @segment_id)', {
      campaign_id,
      segment_id,
    });
    return { campaign: requireCampaign(caller, campaign_id) };
  });
};

export default linkSegmentToCampaign;
