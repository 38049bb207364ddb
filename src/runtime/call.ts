import { Failure } from '../base/failures.js';
import type { JsonObject } from '../base/json.js';
import type { ListMode, Tool } from '../catalog/model.js';
import type { Lease } from '../limits/lease.js';
import type { AuditRecord } from '../store/audit.js';
import type { Asker } from './asking/asker.js';
import type { Caller } from './caller.js';
import { CallContext, type Context } from './context.js';
import type { Surface } from './gate.js';
import type { ServedTool, Success } from './served-tool.js';
import type { Background, TaskState } from './tasks/task.js';

/** A request to run a tool, from any surface. A part that could not be parsed is reported only after the gate has passed. */
export interface Call {
  caller: Caller;
  surface: Surface;
  name: string;
  /** Given by a surface that has found the tool by something other than its name. */
  tool?: ServedTool;
  /** The mode of the model's tool list, unless that is `all`. */
  mode?: Exclude<ListMode, 'all'>;
  /** Narrows what `search_tools` finds. */
  toolsets?: readonly string[];
  /** Set by `unwrap` if it is a meta tool itself that runs. */
  metaTool?: ServedTool;
  /** Set if the call is made through a meta tool. */
  indirect?: Indirection;
  /** Set if a handler makes the call. */
  outer?: Outer;
  /** The part of the result that the model asked for. */
  pick?: string[];
  offset?: number;
  /** Set if the result is not to be cut for a model, as a resource's is not. */
  isWhole?: boolean;
  /** As parsed from the request, or a `Failure`. */
  arguments: unknown;
  /** The bound arguments of an approved proposal. They may be secrets, so the audit is not given them. */
  bound?: JsonObject;
  /** From the request's header, which comes before the argument. */
  idempotencyKey?: string | Failure;
  /** Set if toolc generated that key when the tool asked a question. Only a later round of the call can repeat it. */
  isKeyHidden?: boolean;
  /** Other keys that the same call may have been sent under. If one holds this very call, its outcome is the answer. */
  otherKeys?: OtherKey[];
  /** Kept with the key's claim, for an `OtherKey` to ask for. */
  alias?: string;
  requestId: string;
  onProgress?: (done: number, total?: number, outside?: string) => void;
  /** Set if its caller can be asked questions. */
  asker?: Asker;
  /** The HTTP request's headers, which may hold a `traceparent`. */
  traceCarrier?: object;
  /** The MCP request that it came in. */
  message?: { id: string | number; params: JsonObject };
  /** Knows the address at which a person reaches the server, if it can be known. */
  via?: { readonly site: string | undefined; readonly lease?: Lease };
  /** The subjects of both parties, if a person has approved the call. */
  approval?: { askedBy: string; approvedBy?: string };
  /** Set by a surface whose client can poll for a task. */
  takesTask?: boolean;
  /** Set by `invoke` if the answer is a task, and not the outcome. */
  task?: TaskState;
  /** Set on the copy of the call that runs as that task. */
  background?: Background;
  isCancelled?: boolean;
  /** Set by `invoke` if the outcome is that of an earlier call with the same key. */
  isReplay?: boolean;
  /** Set by `invoke` if the tool fails: the idempotency key that it had, from wherever that came. */
  ranUnder?: string;
  /** Set by `invoke` once a write may be on record as started. */
  record?: AuditRecord;
  /** Set by `invoke` once there is a handler to abort. A keyed call has none: it runs on, so that its retry finds the outcome. */
  abort?: () => void;
}

/** What differs for a call that a meta tool makes. */
export interface Indirection {
  /** A script gets uncut results, and may finish while the server stops. */
  isScript?: boolean;
  /** Asked before the gate. `tool` is missing if there is none of the call's name. */
  refuse(call: Call, tool: Tool | undefined): Failure | undefined;
  /** The failure as it is told to a model, which may never have seen the tool's schema. */
  explain(tool: Tool, failure: Failure): Failure;
}

/** What differs for a call that a handler makes. */
export interface Outer {
  tree: CallTree;
  depth: number;
  /** When the handler's own call times out. */
  deadline: number;
  /** Asked after the gate. */
  refuse(tool: Tool): Failure | undefined;
  /** Set if the call stopped for a person after writes of its own. */
  hasWritten?: boolean;
}

/** A request's own call, with all that handlers make for it. */
export interface CallTree {
  root: Call;
  calls: number;
  /** Whether the root's handler has ended or been told to. */
  hasEnded: boolean;
}

/** With an `alias`, only the claim of a call that had the same one counts. */
export interface OtherKey {
  key: string;
  alias?: string;
}

export type Outcome = Success | Failure;

export const CANCELLED = new Failure('bad_request', 'The call was cancelled before it started. Nothing ran.');

export const STOPPING = new Failure('service_unavailable', 'The server is stopping. Nothing ran: try again.');

/** The call that a context was made for. */
export function callOf(context: Context<unknown>): Call {
  return CallContext.infoOf(context as CallContext) as Call;
}

export function cancel(call: Call): void {
  call.isCancelled = true;
  call.abort?.();
}

/** A call that a script or a handler makes in the course of `outer`. */
export function innerCallOf(
  { caller, surface, requestId, via, traceCarrier }: Call,
  name: string,
  args: unknown,
): Call {
  return { caller, surface, name, arguments: args, requestId, via, traceCarrier };
}

/** Whether a script or a handler makes the call. It gets an uncut result, and may finish while the server stops. */
export function isInner({ outer, indirect }: Call): boolean {
  return outer !== undefined || indirect?.isScript === true;
}

/** The surface by whose rules the arguments are read. A handler's are taken as they are, whoever called it. */
export function readAs({ outer, surface }: Call): Surface {
  return outer ? 'actions' : surface;
}

/** Whether the tool that the model named was a meta tool. */
export function isMeta({ indirect, metaTool }: Call): boolean {
  return indirect !== undefined || metaTool !== undefined;
}

/** A link in a message for a model. It is only a path where the server does not know its own address. */
export function linkText(url: string, via: Call['via']): string {
  return via?.site ? url : `${url} on this server's web address`;
}
