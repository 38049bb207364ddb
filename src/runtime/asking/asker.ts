import { isObject, type JsonObject } from '../../base/json.js';
import type { Call } from '../call.js';

/** What can be asked of a client, by the name of MCP's capability: its user, its model, or the folders it works in. */
export type InputKind = 'elicitation' | 'sampling' | 'roots';

export interface InputRequest {
  method: string;
  params: JsonObject;
}

/** How a call reaches whoever can answer its questions. */
export interface Asker {
  /** As the client has declared them. */
  readonly capabilities: JsonObject;
  /** Kept by `ask`: the keys that this run has used, with those of the tools that it calls. */
  usedKeys?: Set<string>;
  /** Gives the client's result, unchecked. `key` tells the questions of one call apart. */
  answer(key: string, request: InputRequest, call: Call, signal: AbortSignal): Promise<unknown>;
  /** The confirmation that the call had before it stopped to ask. */
  takeApproval?(call: Call): Promise<Call['approval']>;
}

export function supports(capabilities: JsonObject | undefined, kind: InputKind): boolean {
  const declared = capabilities?.[kind];
  if (!isObject(declared)) return false;
  // A client that names no mode takes forms.
  return kind !== 'elicitation' || declared.form !== undefined || declared.url === undefined;
}
