import { Client, credentials, Metadata, type ServiceError, status } from '@grpc/grpc-js';
import { LRUCache } from 'lru-cache';
import type { Rpc } from '../../catalog/methods/proto/definition.js';
import { VERSION } from '../../catalog/version.js';
import { count } from '../../catalog/words.js';
import { ExecutionError, LARGEST_REPLY, notSetUp, tooLarge } from '../execution.js';
import type { Authorisation } from '../service.js';

/** The statuses that stand for an HTTP 4xx. */
const CLIENT_FAULTS = new Set([
  status.INVALID_ARGUMENT,
  status.NOT_FOUND,
  status.ALREADY_EXISTS,
  status.PERMISSION_DENIED,
  status.RESOURCE_EXHAUSTED,
  status.FAILED_PRECONDITION,
  status.ABORTED,
  status.OUT_OF_RANGE,
  status.UNAUTHENTICATED,
]);
/** Counting each message's frame puts an end to a stream of empty ones too. */
const FRAME_BYTES = 5;

/** One channel for each origin and address. A channel without a call does not keep the process alive. */
const clients = new LRUCache<string, Client>({ max: 1000, dispose: (client) => client.close() });

function clientOf({ origin, protocol, hostname, port, host: authority }: URL, host: string): Client {
  const key = `${origin} ${host}`;
  const isSecure = protocol === 'https:';
  const client =
    clients.get(key) ??
    new Client(
      `dns:${host}:${port || (isSecure ? 443 : 80)}`,
      isSecure ? credentials.createSsl() : credentials.createInsecure(),
      {
        ...(host !== hostname && { 'grpc.default_authority': authority, 'grpc.ssl_target_name_override': hostname }),
        'grpc.primary_user_agent': `toolc/${VERSION}`,
        'grpc.max_receive_message_length': LARGEST_REPLY,
        // Calls fail at once between two attempts to connect, which would otherwise grow to two minutes apart.
        'grpc.initial_reconnect_backoff_ms': 100,
        'grpc.max_reconnect_backoff_ms': 2000,
        // Neither the environment nor a DNS record may reroute or repeat a call.
        'grpc.enable_http_proxy': 0,
        'grpc.service_config_disable_resolution': 1,
      },
    );
  clients.set(key, client);
  return client;
}

interface Exchange extends Authorisation {
  url: URL;
  /** What to connect to: the URL's host, or the address that it was found to have. */
  host: string;
  rpc: Rpc;
  requests: Buffer[];
  signal: AbortSignal;
}

/** Sends encoded messages and gathers the replies. On the wire, all four kinds of method are a two-way stream. */
export function exchange({ url, host, rpc, headers, refuseToken, requests, signal }: Exchange): Promise<Buffer[]> {
  signal.throwIfAborted();
  const same = (bytes: Buffer) => bytes;
  const path = url.pathname.replace(/\/$/, '') + rpc.path;
  const stream = clientOf(url, host).makeBidiStreamRequest(path, same, same, metadataOf(headers));

  return new Promise((resolve, reject) => {
    const replies: Buffer[] = [];
    let size = 0;
    let failure: ServiceError | undefined;
    const stop = (reason: unknown) => {
      reject(reason);
      stream.cancel();
    };
    const abort = () => stop(signal.reason);
    signal.addEventListener('abort', abort, { once: true });
    stream.on('data', (reply: Buffer) => {
      size += FRAME_BYTES + reply.length;
      if (size > LARGEST_REPLY) stop(tooLarge());
      else replies.push(reply);
    });
    // The status can overtake messages that are still buffered, and the stream ends after both.
    stream.on('error', (error: ServiceError) => {
      failure = error;
    });
    stream.on('end', () => {
      signal.removeEventListener('abort', abort);
      if (!failure) return resolve(replies);
      // A stream's first messages may have taken effect.
      if (failure.code === status.UNAUTHENTICATED && refuseToken)
        reject(refuseToken('UNAUTHENTICATED', replies.length === 0 && !rpc.sendsStream));
      else reject(explain(failure, rpc.receivesStream ? replies.length : 0));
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

function explain({ code, details }: ServiceError, received: number): ExecutionError {
  if (code === status.RESOURCE_EXHAUSTED && /^Received message (larger|that decompresses)/.test(details)) {
    if (details.includes(String(LARGEST_REPLY))) return tooLarge();
  }
  const isPassing = code === status.UNAVAILABLE;
  // These details come from the library, and hold an internal address.
  if (isPassing && /^(No connection established|Name resolution failed)/.test(details))
    return new ExecutionError('upstream_error', 'The service cannot be reached.', { isUnsent: true, isPassing });
  const isRefusal = CLIENT_FAULTS.has(code);
  const what =
    received > 0
      ? `The stream was cut off after ${count(received, 'message')}`
      : `The service ${isRefusal ? 'refused the request' : 'failed'}`;
  return new ExecutionError(
    isRefusal ? 'unprocessable' : 'upstream_error',
    `${what} with status ${status[code] ?? code}.`,
    {
      outside: details || undefined,
      isPassing,
    },
  );
}
