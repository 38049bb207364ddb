import { promisify } from 'node:util';
import { type ChannelOptions, Client, connectivityState, credentials } from '@grpc/grpc-js';
import { LRUCache } from 'lru-cache';
import { Failure } from '../../base/failures.js';
import { VERSION } from '../../base/version.js';
import { portOf } from '../../outbound/addresses.js';
import { MAX_REPLY_BYTES, notSetUp } from '../../outbound/failures.js';
import { proxyFor } from '../../outbound/proxy.js';

/** One channel for each origin and address. A channel without a call does not keep the process alive. */
const clients = new LRUCache<string, Client>({ max: 1000, dispose: (client) => client.close() });

export function unreachable(): Failure {
  return new Failure('upstream_error', 'The service cannot be reached.', { isRetryable: true });
}

/** `host` is what to connect to: the URL's host, or the address that it was found to have. */
export function clientOf(url: URL, host: string): Client {
  const { origin, protocol, hostname, host: authority } = url;
  const key = `${origin} ${host}`;
  const isSecure = protocol === 'https:';
  const target = `dns:${host}:${portOf(url)}`;
  const proxy = proxyFor(url);
  const client =
    clients.get(key) ??
    new Client(
      proxy ? `dns:${proxy.hostname}:${portOf(proxy)}` : target,
      isSecure ? credentials.createSsl() : credentials.createInsecure(),
      {
        ...((proxy || host !== hostname) && { 'grpc.default_authority': authority }),
        ...(host !== hostname && { 'grpc.ssl_target_name_override': hostname }),
        ...(proxy && tunnelThrough(proxy, target)),
        'grpc.primary_user_agent': `toolc/${VERSION}`,
        'grpc.max_receive_message_length': MAX_REPLY_BYTES,
        // Calls fail at once between two attempts to connect, which would otherwise grow to two minutes apart.
        'grpc.initial_reconnect_backoff_ms': 100,
        'grpc.max_reconnect_backoff_ms': 2000,
        // Gateways drop idle connections without a word. Pings are no cure: servers hang up on those who send them often.
        'grpc.client_idle_timeout_ms': 30_000,
        // A channel that replaces a silent one must not be given the same connection.
        'grpc.use_local_subchannel_pool': 1,
        // The library's own choice of a proxy would go by the judged address, and a DNS record must not repeat a call.
        'grpc.enable_http_proxy': 0,
        'grpc.service_config_disable_resolution': 1,
      },
    );
  clients.set(key, client);
  return client;
}

function tunnelThrough({ protocol, username, password }: URL, target: string): ChannelOptions {
  if (protocol !== 'http:') throw notSetUp('gRPC passes only a proxy whose own address starts with http://');
  return {
    'grpc.http_connect_target': target,
    ...(username && { 'grpc.http_connect_creds': decodeURIComponent(`${username}:${password}`) }),
  };
}

/** The next call connects anew. Calls under way go on. */
export function retire(client: Client): void {
  for (const [key, held] of clients.entries()) if (held === client) return void clients.delete(key);
}

/** Waits for a connection, so that a call which never had one is known not to have been sent. */
export async function connected(client: Client, deadline: number): Promise<void> {
  const channel = client.getChannel();
  for (;;) {
    const state = channel.getConnectivityState(true);
    if (state === connectivityState.READY) return;
    if (state !== connectivityState.IDLE && state !== connectivityState.CONNECTING) throw unreachable();
    await promisify(channel.watchConnectivityState.bind(channel))(state, deadline).catch(() => {
      retire(client);
      throw unreachable();
    });
  }
}
