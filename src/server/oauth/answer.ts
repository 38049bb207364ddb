import { LRUCache } from 'lru-cache';
import type { Provider } from 'oidc-provider';
import { isAnswerError } from '../../runtime/errors.js';
import type { Exchange } from '../exchange.js';
import type { Host } from '../host.js';
import { NO_SITE, Visit, visiting } from '../people/visit.js';
import { consent } from './consent.js';
import { CONSENT_PATH, createProvider } from './provider.js';

/** Requests a minute to the routes at which anyone can make the server store or fetch something. */
const RATES: [path: RegExp, fromOneAddress: number, inAll: number][] = [
  [/^\/v1\/oauth\/register/i, 60, 600],
  [/^\/v1\/oauth\/authorize\/?$/i, 120, 6000],
  [/^\/v1\/oauth\/(token|revoke)/i, 3000, 60_000],
];

/** By address: on loopback a server goes by more than one. */
const providers = new WeakMap<Host, LRUCache<string, Provider>>();

function providerOf(host: Host, site: string): Provider {
  const made =
    providers.get(host) ?? new LRUCache<string, Provider>({ max: 8, memoMethod: (it) => createProvider(host, it) });
  providers.set(host, made);
  return made.memo(site);
}

/** The authorization server's routes. */
export async function answer(exchange: Exchange, host: Host): Promise<void> {
  const { request, response, site, query } = exchange;
  if (!site) return exchange.fail(NO_SITE);
  const provider = providerOf(host, site);
  if (exchange.path.startsWith(CONSENT_PATH)) return visiting(exchange, host, (visit) => consent(visit, provider));

  const [limited, fromOneAddress = 0, inAll = 0] = RATES.find(([path]) => path.test(exchange.path)) ?? [];
  try {
    const visit = new Visit(exchange, host);
    if (limited) await visit.throttle({ [`${limited} from ${visit.address}`]: fromOneAddress, [`${limited}`]: inAll });
  } catch (error) {
    if (!isAnswerError(error)) throw error;
    return exchange.json(429, JSON.stringify({ error: 'too_many_requests', error_description: error.message }));
  }

  // Behind a proxy that takes a path off, a well-known name still has that path after it.
  const url = exchange.path.replace(/^(\/\.well-known\/[^/]+).*/, '$1') + (query && `?${query}`);
  const baseUrl = new URL(site).pathname.replace(/\/$/, '');
  response.setHeader('x-request-id', exchange.id);
  await provider.callback()(Object.assign(request, { url, baseUrl, originalUrl: baseUrl + url }), response);
}
