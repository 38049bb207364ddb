// The authorization server's routes. All but the consent page are oidc-provider's, behind toolc's limits.

import { toFetchResponse, toReqRes } from 'fetch-to-node';
import type { Context, MiddlewareHandler } from 'hono';
import { LRUCache } from 'lru-cache';
import type { Interaction, Provider } from 'oidc-provider';
import { Failure } from '../../base/failures.js';
import { newSecret } from '../../base/ids.js';
import { allowOrigin, answerPreflight } from '../../server/http/cors.js';
import type { Exchange } from '../../server/http/exchange.js';
import { IN_EVERY_GRANT } from '../../store/grants.js';
import { answerWith, asPage, createApp, type Env, needsSite } from '../people/app.js';
import type { PageServer, Visit } from '../people/visit.js';
import { consent } from './consent.js';
import type { Decision } from './decisions.js';
import { AUTHORIZE_PATH, CONSENT_PATH, CONSENT_S, createProvider, RESUME_COOKIE } from './provider.js';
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
async function toProvider(
  c: Context<Env>,
  request = c.req.raw,
  query = c.env.exchange.query,
  path = c.var.visit.arrival.path,
): Promise<Response> {
  const { visit } = c.var;
  const { req, res } = toReqRes(request);
  // Behind a proxy that takes a path off, a well-known name still has that path after it.
  const url = path.replace(/^(\/\.well-known\/[^/]+).*/, '$1') + (query && `?${query}`);
  const baseUrl = new URL(visit.site).pathname.replace(/\/$/, '');
  res.setHeader('x-request-id', visit.arrival.id);
  await providerOf(visit).callback()(Object.assign(req, { url, baseUrl, originalUrl: baseUrl + url }), res);
  return toFetchResponse(res);
}

/**
 * The provider answers a request once, and then forgets it. So each post resumes a copy under a name that no browser
 * learns, and gets a code of its own. The request itself stays, for the next post.
 */
async function sendBack(c: Context<Env>, { params, prompt }: Interaction, decision: Decision): Promise<Response> {
  const { visit } = c.var;
  const { account: accountId, grantId, scopes } = decision;
  const copy = Object.assign(new (providerOf(visit).Interaction)(), { uid: newSecret(), params, prompt });
  if (scopes) {
    // From here on the request is for just what was allowed, which need not be what it named.
    copy.params = { ...params, scope: [...scopes, IN_EVERY_GRANT].join(' '), resource: visit.site };
    copy.result = { login: { accountId }, consent: { grantId } };
  } else copy.result = { error: 'access_denied', error_description: 'the person denied the request' };
  await copy.save(CONSENT_S);
  const request = new Request(visit.url, { headers: { accept: 'text/html', cookie: `${RESUME_COOKIE}=${copy.uid}` } });
  return toProvider(c, request, '', `${AUTHORIZE_PATH}/${copy.uid}`);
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

app.all(`${CONSENT_PATH}*`, asPage, (c) =>
  consent(c.var.visit, providerOf(c.var.visit), (interaction, decision) => sendBack(c, interaction, decision)),
);
app.use(needsSite);
app.use('/v1/oauth/register/*', limited('register', 60, 600));
app.all(AUTHORIZE_PATH, limited('authorize', 120, 6000), (c) =>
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
