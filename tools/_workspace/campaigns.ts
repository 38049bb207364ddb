import { type Caller, ToolError } from 'toolc/runtime';
import type { Campaign } from '../../generated/types.js';
import { workspaceOf } from './database.js';

const CAMPAIGNS = `
  select id, name, status,
    (select json_group_array(segment_id order by segment_id) from campaign_segments
     where org = @org and campaign_id = id) as segment_ids,
    (select count(distinct email) from campaign_segments join segment_contacts using (org, segment_id)
     where org = @org and campaign_id = id
       and email not in (select email from suppressions where org = @org)) as recipients
  from campaigns where org = @org order by id`;

export function campaignsOf(caller: Caller): Campaign[] {
  return workspaceOf(caller)
    .all<Omit<Campaign, 'segment_ids'> & { segment_ids: string }>(CAMPAIGNS)
    .map((row) => ({ ...row, segment_ids: JSON.parse(row.segment_ids) }));
}

export function requireCampaign(caller: Caller, id: string): Campaign {
  const campaigns = campaignsOf(caller);
  const campaign = campaigns.find((it) => it.id === id);
  if (campaign) return campaign;
  throw new ToolError(`No campaign has that campaign_id. Use one of: ${campaigns.map((it) => it.id).join(', ')}.`);
}

/** Whether a campaign is sending to this segment now. Adding a recipient to it is as good as sending. */
export function isBeingMailed(caller: Caller, segmentId: string): boolean {
  return campaignsOf(caller).some(({ status, segment_ids }) => status === 'sending' && segment_ids.includes(segmentId));
}
