import type { Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const createWebhook: Handler<'create_webhook'> = ({ url, event }, { caller }) => {
  workspaceOf(caller).run('insert or ignore into webhooks values (@org, @url, @event)', { url, event });
  return { webhook: { url, event }, note: 'The webhook is only stored. This example never calls it.' };
};

export default createWebhook;
