import type { JsonObject } from '../../base/json.js';
import type { Caller } from '../../runtime/caller.js';
import type { Calls } from './calls.js';
import type { Era, Request } from './eras.js';
import type { Reply } from './json-rpc.js';
import type { Peer } from './peer.js';
import type { Replies } from './replies.js';

export type Capabilities = Record<string, JsonObject>;

/** A part of MCP beside tools, which an extension adds. */
export interface McpFeature {
  capabilities(era: Era, peer: Peer): Capabilities;
  methods?: Record<string, McpMethod>;
  /** Its part of a `subscriptions/listen`: nothing if the filter asks for none of it, or a reply that refuses. */
  watch?(filter: JsonObject, request: FeatureRequest): Promise<Watch | Reply | undefined>;
}

export interface Watch {
  /** What the acknowledgment says will be told. */
  accepted: JsonObject;
  /** What has happened since it was last asked. */
  poll(caller: Caller): Promise<Notification[]>;
}

export interface Notification {
  method: string;
  params?: object;
}

/** Gives nothing if the request's era has no such method, and a promise of nothing if the request was cancelled. */
export type McpMethod = (request: FeatureRequest) => Promise<Reply | undefined> | Reply | undefined;

export interface FeatureRequest extends Request {
  era: Era;
  peer: Peer;
  replies: Replies;
  calls: Calls;
}
