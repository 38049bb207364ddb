import type { Draft, Handler, Message } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';
import { requireThread } from '../_workspace/threads.js';

const getThread: Handler<'get_thread'> = ({ thread_id }, { caller }) => {
  const thread = requireThread(caller, thread_id);
  const workspace = workspaceOf(caller);
  const messages = workspace.all<Message>(
    'select direction, body, sent_at from messages where org = @org and thread_id = @thread_id order by sent_at, rowid',
    { thread_id },
  );
  const drafts = workspace.all<Draft>(
    'select id, thread_id, body from drafts where org = @org and thread_id = @thread_id order by number',
    { thread_id },
  );
  return { thread, messages, drafts };
};

export default getThread;
