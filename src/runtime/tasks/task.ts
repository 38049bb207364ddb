import type { Failure } from '../../base/failures.js';
import type { Tool } from '../../catalog/model.js';
import type { InputRequest } from '../asking/asker.js';
import type { Surface } from '../gate.js';
import type { Success } from '../served-tool.js';

export type TaskStatus = 'working' | 'input_required' | 'completed' | 'failed' | 'cancelled';

/** A call that goes on after its answer, as its caller may be told of it. Times are milliseconds since 1970. */
export interface TaskState {
  id: string;
  tool: Tool;
  /** Of the call that started it, by which the log and the audit know it. */
  requestId: string;
  /** Where the call was made. */
  surface: Surface;
  /** False if it was made through a meta tool. */
  isDirect: boolean;
  status: TaskStatus;
  createdAt: number;
  updatedAt: number;
  expiresAt: number;
  /** `message` is a service's own text. */
  progress?: { done: number; total?: number; message?: string };
  /** The questions that have no answer yet, while the status is `input_required`. */
  requests?: Record<string, InputRequest>;
  /** Once it has ended: a success if it is `completed`, and a failure otherwise. It is cut to fit a model, if one called. */
  outcome?: Success | Failure;
}

/** What differs for a call that runs as a task. */
export interface Background {
  readonly id: string;
  /** Stores the task ahead of `run`, which takes its place among those running, or says why there is no room. */
  reserve(isKeyed: boolean): Promise<Failure | undefined>;
  /** Stores the task, and only then calls `start`. It rejects, with nothing run, if the store is down. */
  run(start: () => Promise<Success | Failure>, abort: () => void, isKeyed: boolean): Promise<Success | Failure>;
}
