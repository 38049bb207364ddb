import { LRUCache } from 'lru-cache';
import type { Provider } from 'oidc-provider';
import { Failure } from '../../base/failures.js';
import { isAnswerError } from '../../runtime/errors.js';
import type { Core } from '../../server/core.js';
import { allowOrigin, answerPreflight } from '../../server/cors.js';
import type { Exchange } from '../../server/exchange.js';
import { NO_SITE, Visit, visiting } from '../people/visit.js';
import { consent } from './consent.js';
import { CONSENT_PATH, createProvider } from './provider.js';
import { authorizationQuery, tokenRequest } from './requests.js';

const AUTHORIZE = /^\/v1\/oauth\/authorize\/?$/i;
const TOKENS = /^\/v1\/oauth\/(token|revoke)/i;

/** Requests a minute to the routes at which anyone can make the server store or fetch something. */
const RATES: [path: RegExp, fromOneAddress: number, inAll: number][] = [
  [/^\/v1\/oauth\/register/i, 60, 600],
  [AUTHORIZE, 120, 6000],
  [TOKENS, 3000, 60_000],
];

/** What a client in a browser calls. No cookie is read there, so a page can do no more than any other stranger. */
const FOR_ANY_PAGE = /^\/(\.well-known|v1\/oauth\/(register|token|revoke))/i;

/** By address: on loopback a server goes by more than one. */
const providers = new WeakMap<Core, LRUCache<string, Provider>>();

function providerOf(core: Core, site: string): Provider {
  const made =
    providers.get(core) ?? new LRUCache<string, Provider>({ max: 8, memoMethod: (it) => createProvider(core, it) });
  providers.set(core, made);
  return made.memo(site);
}

/** The authorization server's routes. */
export async function answer(exchange: Exchange, core: Core): Promise<void> {
  const { request, response, site, path, query } = exchange;
  if (FOR_ANY_PAGE.test(path)) {
    allowOrigin(exchange, '*');
    if (answerPreflight(exchange)) return;
  }
  if (!site) return exchange.fail(NO_SITE);
  const provider = providerOf(core, site);
  if (path.startsWith(CONSENT_PATH)) return visiting(exchange, core, (visit) => consent(visit, provider));

  const [limited, fromOneAddress = 0, inAll = 0] = RATES.find(([route]) => route.test(path)) ?? [];
  try {
    const visit = new Visit(exchange, core);
    if (limited) await visit.throttle({ [`${limited} from ${visit.address}`]: fromOneAddress, [`${limited}`]: inAll });
  } catch (error) {
    if (!isAnswerError(error)) throw error;
    return refuse(exchange, 429, 'too_many_requests', error.message);
  }

  const tidied = TOKENS.test(path) && request.method === 'POST' ? await tokenRequest(exchange, site, core) : request;
  if (tidied instanceof Failure) return refuse(exchange, 400, 'invalid_request', tidied.message);
  const search = AUTHORIZE.test(path) ? authorizationQuery(query, site, core.catalog) : query;
  // Behind a proxy that takes a path off, a well-known name still has that path after it.
  const url = path.replace(/^(\/\.well-known\/[^/]+).*/, '$1') + (search && `?${search}`);
  const baseUrl = new URL(site).pathname.replace(/\/$/, '');
  response.setHeader('x-request-id', exchange.id);
  await provider.callback()(Object.assign(tidied, { url, baseUrl, originalUrl: baseUrl + url }), response);
}

function refuse(exchange: Exchange, status: number, error: string, reason: string): void {
  exchange.json(status, JSON.stringify({ error, error_description: reason }));
}
