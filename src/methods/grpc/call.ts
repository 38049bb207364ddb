import { Metadata, type ServiceError, status } from '@grpc/grpc-js';
import type { ReplyReservation } from '../../limits/reply-reservation.js';
import { MAX_REPLY_BYTES, notSetUp, tooLarge } from '../../outbound/failures.js';
import type { Authorisation } from '../../outbound/service.js';
import type { MethodCall } from '../execution.js';
import { clientOf, connected, retire } from './channels.js';
import type { Rpc } from './proto/definition.js';
import { failureOfStatus, isDeclined } from './statuses.js';

/** Counting each message's frame puts an end to a stream of empty ones too. */
const FRAME_BYTES = 5;
/** A service's timer may pass the deadline a little before the call's own does. */
const TIMER_SLACK_MS = 100;

interface GrpcCall extends Authorisation {
  url: URL;
  /** What to connect to: the URL's host, or the address that it was found to have. */
  host: string;
  rpc: Rpc;
  requests: Buffer[];
  reservation: ReplyReservation;
}

/** Sends encoded messages and gathers the replies. On the wire, all four kinds of method are a two-way stream. */
export async function exchange(
  { url, host, rpc, headers, refuseToken, requests, reservation }: GrpcCall,
  { signal, deadline, effects }: MethodCall,
): Promise<Buffer[]> {
  const metadata = metadataOf(headers);
  const client = clientOf(url, host);
  await connected(client, deadline);
  signal.throwIfAborted();
  // A stream's later failure does not undo its earlier messages, so they are a step of their own.
  if (requests.length > 1) effects?.begin();
  effects?.begin();
  const same = (bytes: Buffer) => bytes;
  const path = url.pathname.replace(/\/$/, '') + rpc.path;
  const stream = client.makeBidiStreamRequest(path, same, same, metadata, { deadline });

  return new Promise((resolve, reject) => {
    const replies: Buffer[] = [];
    let size = 0;
    let failure: ServiceError | undefined;
    const isOverdue = () => Date.now() > deadline - TIMER_SLACK_MS;
    const stop = (reason: unknown) => {
      reject(reason);
      stream.cancel();
    };
    const abort = () => {
      // Silence is all that shows of a connection that was dropped on the way.
      if (isOverdue()) retire(client);
      stop(signal.reason);
    };
    signal.addEventListener('abort', abort, { once: true });
    stream.on('data', (reply: Buffer) => {
      size += FRAME_BYTES + reply.length;
      if (size > MAX_REPLY_BYTES) return stop(tooLarge());
      replies.push(reply);
      const room = reservation.growTo(size);
      if (!room) return;
      stream.pause();
      void room.then(() => stream.resume());
    });
    // The status can overtake messages that are still buffered, and the stream ends after both.
    stream.on('error', (error: ServiceError) => {
      failure = error;
    });
    stream.on('end', () => {
      // The call's own timeout is about to say so.
      if (failure?.code === status.DEADLINE_EXCEEDED && isOverdue()) return;
      signal.removeEventListener('abort', abort);
      if (!failure) return resolve(replies);
      if (replies.length === 0 && isDeclined(failure)) effects?.retract();
      const isUnderWay = replies.length > 0 || requests.length > 1;
      if (failure.code === status.UNAUTHENTICATED && refuseToken) reject(refuseToken('UNAUTHENTICATED', isUnderWay));
      else reject(failureOfStatus(failure, replies.length));
    });
    for (const request of requests) stream.write(request);
    stream.end();
  });
}

function metadataOf(headers: Record<string, string>): Metadata {
  const metadata = new Metadata();
  for (const [name, value] of Object.entries(headers)) {
    try {
      metadata.set(name, name.endsWith('-bin') ? Buffer.from(value, 'base64') : value);
    } catch {
      // The library's own message would quote the value.
      throw notSetUp(`the header ${name} is not valid gRPC metadata`);
    }
  }
  return metadata;
}
