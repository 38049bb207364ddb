import type { Draft, Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';
import { messagesOf, requireThread } from '../_workspace/threads.js';

const getThread: Handler<'get_thread'> = ({ thread_id }, { caller }) => {
  const thread = requireThread(caller, thread_id);
  const messages = messagesOf(caller, thread);
  const drafts = workspaceOf(caller).all<Draft>(
    'select id, thread_id, body from drafts where org = @org and thread_id = @thread_id order by number',
    { thread_id },
  );
  return { thread, messages, drafts };
};

export default getThread;
