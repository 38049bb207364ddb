import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../base/failures.js';
import { MAX_TASK_WAIT_SECONDS } from '../../exports/routes.js';
import type { Caller } from '../../runtime/caller.js';
import type { Surface } from '../../runtime/gate.js';
import type { TaskState } from '../../runtime/tasks/task.js';
import type { ServerContext } from '../../server/context.js';
import { type Exchange, errorBodyOf } from '../../server/http/exchange.js';
import { dataMember } from '../../server/rest/results.js';
import { taskMember } from '../../server/rest/tasks.js';
import type { Answered } from '../../server/routes/route.js';

type Context = Pick<ServerContext, 'runtime'>;

interface Request {
  exchange: Exchange;
  caller: Caller;
  id: string;
}

const SURFACES: Surface[] = ['agent', 'actions'];
const FIRST_PAUSE_MS = 5;
const MAX_PAUSE_MS = 500;

export async function get({ exchange, caller, id }: Request, { runtime }: Context): Promise<Answered> {
  const wait = new URLSearchParams(exchange.query).get('wait') ?? '0';
  if (!/^\d+$/.test(wait) || Number(wait) > MAX_TASK_WAIT_SECONDS)
    return new Failure('bad_request', `wait must be a whole number of seconds, from 0 to ${MAX_TASK_WAIT_SECONDS}.`);
  let deadline = performance.now() + Number(wait) * 1000;
  exchange.onAbort(() => {
    deadline = 0;
  });
  const tasks = await runtime.tasks();
  let task = await tasks.get(caller, id, SURFACES);
  // Any replica may be running it, so only the store can tell when it ends.
  for (let pause = FIRST_PAUSE_MS; isRunning(task) && performance.now() < deadline; pause *= 2) {
    await sleep(Math.max(1, Math.min(pause, MAX_PAUSE_MS, deadline - performance.now())));
    if (runtime.isDraining) break;
    task = await tasks.get(caller, id, SURFACES);
  }
  return answer(exchange, task);
}

export async function cancel({ exchange, caller, id }: Request, { runtime }: Context): Promise<Answered> {
  return answer(exchange, await (await runtime.tasks()).cancel(caller, id, SURFACES));
}

function isRunning(task: TaskState | Failure): boolean {
  return !(task instanceof Failure) && !task.outcome;
}

/** The request succeeds however the task has ended, so that no client repeats it for the task's own failure. */
function answer(exchange: Exchange, task: TaskState | Failure): Answered {
  if (task instanceof Failure) return task;
  const { outcome, surface } = task;
  const members = [taskMember(task)];
  if (outcome instanceof Failure) {
    const error = { ...errorBodyOf(outcome, task.requestId), status: outcome.status, retry_after: outcome.retryAfter };
    members.push(`"error":${JSON.stringify(error)}`);
  } else if (outcome) members.push(dataMember(outcome, surface));
  exchange.setHeader('cache-control', 'no-store');
  exchange.json(200, `{${members.join()}}`);
}
