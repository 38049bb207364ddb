import type { Handler, Webhook } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';

const listWebhooks: Handler<'list_webhooks'> = (_input, { caller }) => {
  const webhooks = workspaceOf(caller).all<Webhook>('select url, event from webhooks where org = @org order by rowid');
  return { webhooks };
};

export default listWebhooks;
