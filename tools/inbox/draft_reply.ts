import type { Handler } from '../../generated/types.js';
import { requireThread, saveDraft } from '../_workspace/threads.js';

const draftReply: Handler<'draft_reply'> = ({ thread_id, body }, { caller }) => {
  return { draft: saveDraft(caller, requireThread(caller, thread_id), body) };
};

export default draftReply;
