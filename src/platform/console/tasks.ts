// The tasks that a person has started in the console.
import { Failure } from '../../base/failures.js';
import { isObject } from '../../base/json.js';
import type { Surface } from '../../runtime/gate.js';
import type { TaskState } from '../../runtime/tasks/task.js';
import type { Exchange } from '../../server/http/exchange.js';
import { admit, reserveAnswer } from './admission.js';
import { taskOf } from './outcomes.js';
import type { ConsoleRequest } from './request.js';

const OWN: Surface[] = ['console'];

/** Looks at a task, cancels it or answers its questions, and gives the `TaskView` after that as JSON. */
export async function visitTask(
  request: ConsoleRequest,
  exchange: Exchange,
  id: string,
  action?: 'cancel' | 'answer',
): Promise<string | Failure> {
  const { runtime, bodyLimit } = request.server;
  const caller = await admit(request, exchange);
  const tasks = await runtime.tasks();
  async function answer(): Promise<TaskState | Failure> {
    const body = await exchange.readJson(bodyLimit);
    if (body instanceof Failure) return body;
    if (isObject(body) && isObject(body.inputResponses)) return tasks.answer(caller, id, OWN, body.inputResponses);
    return new Failure('bad_request', 'The body needs inputResponses, with a result for each question.');
  }
  const task = await (action === 'answer' ? answer() : tasks[action ?? 'get'](caller, id, OWN));
  return task instanceof Failure ? task : reserveAnswer(exchange, taskOf(task, exchange.id));
}
