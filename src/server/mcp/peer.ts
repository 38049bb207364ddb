import type { IncomingHttpHeaders } from 'node:http';
import type { Eventually } from '../../base/eventually.js';
import type { Failure } from '../../base/failures.js';
import type { Call } from '../../runtime/call.js';
import type { Caller } from '../../runtime/caller.js';
import type { Surface } from '../../runtime/gate.js';
import type { HostServer } from '../adapters/host-server.js';
import type { ListQuery } from '../list-query.js';
import type { Client } from './asking/client.js';

/** What a transport knows of the party that sent a message. */
export interface Peer {
  caller: Caller;
  query: ListQuery;
  requestId: string;
  /** `mcp`, unless the console is asking. */
  surface?: Surface;
  headers?: IncomingHttpHeaders;
  exchange?: Call['via'];
  /** The HTTP server that accepted the request, if there is one. */
  readonly server?: HostServer;
  idempotencyKey?: string | Failure;
  client?: Client;
  /** Sends a notification ahead of the reply, if the transport can. */
  notify(text: string): void;
  /** Is told of each call, so that it can cancel them if the party leaves. */
  onCall(call: Call): void;
  /** Gives nothing if the party cannot take a stream. */
  channel?(): Channel | undefined;
}

/** An open stream to the client. */
export interface Channel {
  /** Aborts when the party has left. */
  closed: AbortSignal;
  /** Where the party's earlier stream broke off. */
  lastEventId?: string;
  /** Who holds the credential now, if it still works. */
  identify(): Eventually<Caller | undefined>;
  /** Without a message, it only opens the stream. */
  send(message: string | undefined, eventId?: string): unknown;
}
