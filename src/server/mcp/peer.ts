import type { IncomingHttpHeaders } from 'node:http';
import type { Failure } from '../../base/failures.js';
import type { Call } from '../../runtime/call.js';
import type { Caller } from '../../runtime/caller.js';
import type { ListQuery } from '../list-query.js';

/** What a transport knows of the party that sent a message. */
export interface Peer {
  caller: Caller;
  query: ListQuery;
  requestId: string;
  headers?: IncomingHttpHeaders;
  exchange?: Call['via'];
  idempotencyKey?: string | Failure;
  /** Sends a notification ahead of the reply, if the transport can. */
  notify(text: string): void;
  /** Is told of each call, so that it can cancel them if the party leaves. */
  onCall(call: Call): void;
}
