import { isObject, type JsonObject } from '../../base/json.js';

/** What can be asked of a client, by the name of MCP's capability: its user, its model, or the folders it works in. */
export type InputKind = 'elicitation' | 'sampling' | 'roots';

export interface InputRequest {
  method: string;
  params: JsonObject;
}

/** What asking needs of a `Call`. */
export interface AskingCall {
  asker?: Asker;
  /** Only a write has one. */
  record?: object;
  isKeyHidden?: boolean;
  indirect?: { isScript?: boolean };
  outer?: { tree: { root: AskingCall } };
}

/** How a call reaches whoever can answer its questions. */
export interface Asker {
  /** As the client has declared them. */
  readonly capabilities: JsonObject;
  /** Kept by `ask`: the keys that this run has used, with those of the tools that it calls. */
  usedKeys?: Set<string>;
  /** Gives the client's result, unchecked. `key` tells the questions of one call apart. */
  answer(key: string, request: InputRequest, call: AskingCall, signal: AbortSignal): Promise<unknown>;
  /** The confirmation that this very call had before it stopped to ask. */
  takeApproval?(callHash: string, isWrite: boolean): Promise<{ askedBy: string; approvedBy?: string } | undefined>;
}

/** The request's own call, which may have made this one through `context.call`. */
export const rootOf = (call: AskingCall): AskingCall => call.outer?.tree.root ?? call;

export function supports(capabilities: JsonObject | undefined, kind: InputKind): boolean {
  const declared = capabilities?.[kind];
  if (!isObject(declared)) return false;
  // A client that names no mode takes forms.
  return kind !== 'elicitation' || declared.form !== undefined || declared.url === undefined;
}
