import type { Draft, Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';
import { requireThread } from '../_workspace/threads.js';

const draftReply: Handler<'draft_reply'> = ({ thread_id, body }, { caller }) => {
  requireThread(caller, thread_id);
  // Drafts are numbered within an organization, so that an id says nothing of other tenants' work.
  const draft = workspaceOf(caller).get(
    `insert into drafts (org, number, thread_id, body)
     select @org, coalesce(max(number), 0) + 1, @thread_id, @body from drafts where org = @org
     returning id, thread_id, body`,
    { thread_id, body },
  ) as Draft;
  return { draft };
};

export default draftReply;
