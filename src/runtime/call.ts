import type { Failure } from '../catalog/failures.js';
import type { Caller } from './caller.js';
import { fence } from './fence.js';
import type { Surface } from './gate.js';
import type { Success } from './served-tool.js';

/** A request to run a tool, from any surface. A part that could not be read is told only to who passes the gate. */
export interface Call {
  caller: Caller;
  surface: Surface;
  name: string;
  /** As parsed from the request, or a `Failure`. */
  arguments: unknown;
  /** From the request's header, which comes before the argument. */
  idempotencyKey?: string | Failure;
  requestId: string;
  onProgress?: (done: number, total?: number) => void;
  isCancelled?: boolean;
  /** Set by `invoke` once there is a handler to tell. */
  abort?: () => void;
}

export type Outcome = Success | Failure;

export function cancel(call: Call): void {
  call.isCancelled = true;
  call.abort?.();
}

export function textForModel({ tool, json }: Success): string {
  return tool.trusted ? json : fence(json);
}
