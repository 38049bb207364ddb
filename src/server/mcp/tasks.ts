// What `tools/call` needs of MCP's tasks extension. Its own methods are in `platform/tasks/`.
import { Failure } from '../../base/failures.js';
import { isObject, valueAt } from '../../base/json.js';
import { quote } from '../../runtime/fence.js';
import type { TaskState } from '../../runtime/tasks/task.js';
import { capabilitiesOf } from './asking/round-of.js';
import type { Era, Request } from './eras.js';
import { errorReply, MISSING_CAPABILITY, type Reply, type RequestId } from './json-rpc.js';
import type { Peer } from './peer.js';
import type { Replies } from './replies.js';

export const TASKS = 'io.modelcontextprotocol/tasks';

const MIN_POLL_MS = 500;
const MAX_POLL_MS = 5000;

export function takesTasks(request: Request, era: Era, peer: Peer): boolean {
  return era === 'modern' && isObject(valueAt(capabilitiesOf(request, era, peer), ['extensions', TASKS]));
}

export function tasksRequired(id: RequestId, message: string): Reply {
  return errorReply(400, id, MISSING_CAPABILITY, message, { requiredCapabilities: { extensions: { [TASKS]: {} } } });
}

export function taskCreated(id: RequestId, task: TaskState, replies: Replies): Reply {
  return replies.typed(id, 'task', taskMembers(task));
}

/** MCP keeps `failed` for the server's own faults. What a tool refuses is a result, for the model to read. */
function statusOf({ status, outcome }: TaskState): TaskState['status'] {
  return status === 'failed' && outcome instanceof Failure && outcome.code !== 'internal_error' ? 'completed' : status;
}

/** The members that every account of a task has. */
export function taskMembers(task: TaskState) {
  const { id, createdAt, updatedAt, expiresAt } = task;
  const status = statusOf(task);
  return {
    taskId: id,
    status,
    statusMessage: status === 'completed' ? undefined : messageOf(task),
    createdAt: new Date(createdAt).toISOString(),
    lastUpdatedAt: new Date(updatedAt).toISOString(),
    ttlMs: Math.round(expiresAt - createdAt),
    // A result is then late by a tenth of the time that it took.
    pollIntervalMs: Math.round(Math.min(Math.max((Date.now() - createdAt) / 10, MIN_POLL_MS), MAX_POLL_MS)),
  };
}

function messageOf({ outcome, progress }: TaskState): string | undefined {
  if (outcome instanceof Failure) return outcome.message;
  if (!progress) return undefined;
  const { done, total, message } = progress;
  return `${done}${total === undefined ? '' : ` of ${total}`} done.${message ? quote(message) : ''}`;
}
