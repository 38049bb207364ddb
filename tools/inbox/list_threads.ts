import type { Handler } from '../../generated/types.js';
import { newestThreads } from '../_workspace/threads.js';

const listThreads: Handler<'list_threads'> = ({ unread_only, label, limit }, { caller }) => {
  return { threads: newestThreads(caller, { unreadOnly: unread_only, label, limit }) };
};

export default listThreads;
