import type { Dispatcher } from 'undici';
import type { Abortable } from '../limits/cancellation.js';
import type { Lease } from '../limits/lease.js';
import type { Effects } from './effects.js';

/** The methods that by HTTP's rules change nothing. */
export const SAFE_METHODS = ['GET', 'HEAD', 'OPTIONS'];

export interface OutboundRequest {
  url: URL;
  method: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  /** The API's part of the query. It is kept out of `url`, so that a redirect treats it as it does a header. */
  secretParameters?: ReadonlyMap<string, string>;
  body?: string | Uint8Array;
  signal?: Abortable;
  /** Those of the call that it is made for, unless that is a read. */
  effects?: Effects;
  /** It only looks something up, so once it is answered it has changed nothing. */
  isSafe?: boolean;
  /** Throws for an address that must not be asked. It is shown each redirect's too. */
  vet?(url: URL): unknown;
  /** Is shown each piece of a reply as it arrives, for a stream of events. */
  onData?(chunk: Buffer, head: Omit<RawReply, 'body'>): void;
}

export interface RawReply {
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  body: Buffer;
}

export interface Reply extends RawReply {
  /** Where it came from, after redirects. */
  url: URL;
  /** On whose share it is read. */
  lease?: Lease;
}
