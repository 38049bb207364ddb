import type { Handler } from '../../generated/types.js';
import { campaignsOf } from '../_workspace/campaigns.js';

const listCampaigns: Handler<'list_campaigns'> = ({ status }, { caller }) => {
  return { campaigns: campaignsOf(caller).filter((campaign) => !status || campaign.status === status) };
};

export default listCampaigns;
