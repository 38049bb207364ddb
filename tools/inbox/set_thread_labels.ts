import type { Handler } from '../../generated/types.js';
import { workspaceOf } from '../_workspace/database.js';
import { requireThread } from '../_workspace/threads.js';

const setThreadLabels: Handler<'set_thread_labels'> = (input, { caller }) => {
  const { id } = requireThread(caller, input.thread_id);
  const labels = [...new Set(input.labels)];
  workspaceOf(caller).run('update threads set labels = @labels where org = @org and id = @id', {
    id,
    labels: JSON.stringify(labels),
  });
  return { thread_id: id, labels };
};

export default setThreadLabels;
