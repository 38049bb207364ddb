import type { Handler, Output } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';
import { mailboxesOf } from '../_workspace/mailboxes.js';

type Counts = Output<'get_inbox_stats'>['mailboxes'][number];

const COUNTS = `
  select @id as mailbox_id,
    count(distinct threads.id) as conversations,
    count(distinct threads.id) filter (where unread) as unread,
    count(*) filter (where direction = 'inbound') as received,
    count(*) filter (where direction = 'outbound') as sent
  from threads join messages on messages.org = threads.org and thread_id = threads.id
  where threads.org = @org and mailbox_id = @id`;

const getInboxStats: Handler<'get_inbox_stats'> = (_input, { caller }) => {
  const workspace = workspaceOf(caller);
  return { mailboxes: mailboxesOf(caller).map(({ id }) => workspace.get(COUNTS, { id }) as Counts) };
};

export default getInboxStats;
