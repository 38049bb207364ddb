import { Failure } from '../../base/failures.js';
import { isObject, type JsonObject } from '../../base/json.js';
import type { Caller } from '../../runtime/caller.js';
import type { TaskState } from '../../runtime/tasks/task.js';
import type { ServerContext } from '../../server/context.js';
import type { FeatureRequest, Notification, Watch } from '../../server/mcp/feature.js';
import { errorReply, INTERNAL_ERROR, INVALID_PARAMS, invalidParams, type Reply } from '../../server/mcp/json-rpc.js';
import { ToolViews } from '../../server/mcp/results.js';
import { TASKS, takesTasks, taskMembers, tasksRequired } from '../../server/mcp/tasks.js';

const MAX_WATCHED = 32;
const UNDECLARED = `Tasks need the extension ${TASKS} among the client's capabilities.`;

/** The methods of MCP's tasks extension. */
export class McpTasks {
  readonly #views: ToolViews;

  constructor(private readonly context: Pick<ServerContext, 'catalog' | 'runtime'>) {
    this.#views = new ToolViews(context.catalog);
  }

  async answer(method: 'get' | 'update' | 'cancel', request: FeatureRequest): Promise<Reply> {
    const { id, era, params, peer, replies } = request;
    if (!takesTasks(request, era, peer)) return tasksRequired(id, UNDECLARED);
    const { taskId, inputResponses } = params;
    if (typeof taskId !== 'string') return invalidParams(id, "params.taskId must be a task's id.");
    if (method === 'update' && !isObject(inputResponses))
      return invalidParams(id, 'params.inputResponses must be an object.');

    const tasks = await this.context.runtime.tasks();
    const surfaces = [peer.surface ?? 'mcp'] as const;
    const task = await (method === 'update'
      ? tasks.answer(peer.caller, taskId, surfaces, inputResponses as JsonObject)
      : tasks[method](peer.caller, taskId, surfaces));
    if (task instanceof Failure)
      return errorReply(200, id, task.status < 500 ? INVALID_PARAMS : INTERNAL_ERROR, task.message);
    return replies.result(id, era, method === 'get' ? this.#detailed(task) : {});
  }

  /** An id that is not of the caller's tasks is left out of the acknowledgment. */
  async watch(taskIds: unknown, request: FeatureRequest): Promise<Watch | Reply> {
    const { id, era, peer } = request;
    if (!takesTasks(request, era, peer)) return tasksRequired(id, UNDECLARED);
    if (!Array.isArray(taskIds) || taskIds.length > MAX_WATCHED || taskIds.some((it) => typeof it !== 'string'))
      return invalidParams(id, `taskIds must be a list of at most ${MAX_WATCHED} ids.`);
    const tasks = await this.context.runtime.tasks();
    const find = (caller: Caller, taskId: string) => tasks.get(caller, taskId, [peer.surface ?? 'mcp']);
    /** What was last told of each task that has not ended. */
    const told = new Map<string, string>();
    for (const taskId of new Set<string>(taskIds))
      if (!((await find(peer.caller, taskId)) instanceof Failure)) told.set(taskId, '');

    const poll = async (caller: Caller) => {
      const found: [taskId: string, task: TaskState | Failure][] = [];
      for (const taskId of told.keys()) {
        const task = await find(caller, taskId);
        found.push([taskId, task]);
        // A result may be large, so the others wait for the next round.
        if (!(task instanceof Failure) && task.outcome) break;
      }
      // Only now is anything marked as told, since the store may fail halfway.
      return found.flatMap(([taskId, task]): Notification[] => {
        if (task instanceof Failure || task.outcome) told.delete(taskId);
        if (task instanceof Failure) return [];
        const state = JSON.stringify([task.status, task.progress, Object.keys(task.requests ?? {})]);
        if (state === told.get(taskId)) return [];
        if (!task.outcome) told.set(taskId, state);
        return [{ method: 'notifications/tasks', params: this.#detailed(task) }];
      });
    };
    return { accepted: { taskIds: [...told.keys()] }, poll };
  }

  /** The task with its questions, its result or its error. */
  #detailed(task: TaskState): JsonObject {
    const members = taskMembers(task);
    const { outcome, requests, isDirect } = task;
    if (members.status === 'input_required') return { ...members, inputRequests: requests };
    if (members.status === 'failed')
      return { ...members, error: { code: INTERNAL_ERROR, message: members.statusMessage } };
    if (members.status !== 'completed' || !outcome) return members;
    // A stored result may be older than the tool's output schema, as a replayed one may.
    const result = JSON.parse(`{${this.#views.present(outcome, true, isDirect)}}`);
    return { ...members, result: { ...result, resultType: 'complete' } };
  }
}
