import { setImmediate } from 'node:timers/promises';
import type { Handler } from '../../generated/types.js';
import { messagesOf, newestThreads } from '../_workspace/threads.js';

/** SQLite takes a negative limit for none. */
const ALL = { unreadOnly: false, limit: -1 };

const exportThreads: Handler<'export_threads'> = async (_input, { caller, progress, signal }) => {
  const threads = newestThreads(caller, ALL);
  const conversations = [];
  for (const thread of threads) {
    // Other requests get their turn here, and a task that has been cancelled stops.
    await setImmediate(undefined, { signal });
    conversations.push({ thread, messages: messagesOf(caller, thread) });
    progress(conversations.length, threads.length);
  }
  return { conversations };
};

export default exportThreads;
