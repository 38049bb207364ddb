// The authorization server's routes. All but the consent page are oidc-provider's, behind toolc's limits.
import { toFetchResponse, toReqRes } from 'fetch-to-node';
import type { Context, MiddlewareHandler } from 'hono';
import { LRUCache } from 'lru-cache';
import type { Provider } from 'oidc-provider';
import { Failure } from '../../base/failures.js';
import { allowOrigin, answerPreflight } from '../../server/http/cors.js';
import type { Exchange } from '../../server/http/exchange.js';
import { answerWith, asPage, createApp, type Env, needsSite } from '../people/app.js';
import type { PageServer, Visit } from '../people/visit.js';
import { consent } from './consent.js';
import { CONSENT_PATH, createProvider } from './provider.js';
import { authorizationQuery, tokenRequest } from './requests.js';

/** What a client in a browser calls. No cookie is read there, so a page can do no more than any other stranger. */
const FOR_ANY_PAGE = /^\/(\.well-known|v1\/oauth\/(register|token|revoke))/i;

/** By address: on loopback a server goes by more than one. */
const providers = new WeakMap<PageServer, LRUCache<string, Provider>>();

function providerOf({ server, site }: Visit): Provider {
  const made =
    providers.get(server) ?? new LRUCache<string, Provider>({ max: 8, memoMethod: (it) => createProvider(server, it) });
  providers.set(server, made);
  return made.memo(site);
}

/** The provider takes only Node's request and response. On every host it gets stand-ins, and so gives the same answer. */
async function toProvider(c: Context<Env>, request = c.req.raw, query = c.env.exchange.query): Promise<Response> {
  const { visit } = c.var;
  const { req, res } = toReqRes(request);
  // Behind a proxy that takes a path off, a well-known name still has that path after it.
  const url = visit.arrival.path.replace(/^(\/\.well-known\/[^/]+).*/, '$1') + (query && `?${query}`);
  const baseUrl = new URL(visit.site).pathname.replace(/\/$/, '');
  res.setHeader('x-request-id', visit.arrival.id);
  await providerOf(visit).callback()(Object.assign(req, { url, baseUrl, originalUrl: baseUrl + url }), res);
  return toFetchResponse(res);
}

/** Requests a minute to a route at which anyone can make the server store or fetch something. Refusals are in OAuth's form. */
function limited(route: string, fromOneAddress: number, inAll: number): MiddlewareHandler<Env> {
  return async (c, next) => {
    const { visit } = c.var;
    try {
      await visit.throttle({ [`oauth ${route} from ${visit.address}`]: fromOneAddress, [`oauth ${route}`]: inAll });
      await next();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const [status, code] =
        error.status === 429 ? [429 as const, 'too_many_requests'] : [400 as const, 'invalid_request'];
      c.header('retry-after', error.retryAfter?.toString());
      return c.json({ error: code, error_description: error.message }, status);
    }
  };
}

// The provider pays no heed to case, so its limits must not either.
const app = createApp((path) => path.toLowerCase());

app.all(`${CONSENT_PATH}*`, asPage, (c) => consent(c.var.visit, providerOf(c.var.visit)));
app.use(needsSite);
app.use('/v1/oauth/register/*', limited('register', 60, 600));
app.all('/v1/oauth/authorize', limited('authorize', 120, 6000), (c) =>
  toProvider(c, c.req.raw, authorizationQuery(c.env.exchange.query, c.var.visit)),
);
app.on('ALL', ['/v1/oauth/token', '/v1/oauth/revoke'], limited('tokens', 3000, 60_000), async (c) =>
  toProvider(c, c.req.method === 'POST' ? await tokenRequest(c.req, c.var.visit) : c.req.raw),
);
app.all('*', (c) => toProvider(c));

const answerByApp = answerWith(app);

export async function answer(exchange: Exchange, server: PageServer): Promise<void> {
  if (FOR_ANY_PAGE.test(exchange.path)) {
    allowOrigin(exchange, '*');
    if (answerPreflight(exchange)) return;
  }
  await answerByApp(exchange, server);
}
