import { generateKeyPairSync } from 'node:crypto';
import { html } from 'hono/html';
import { type Configuration, errors, interactionPolicy, Provider } from 'oidc-provider';
import { isObject } from '../../base/json.js';
import { fetchThrough, Outbound } from '../../outbound/client.js';
import { IN_EVERY_GRANT } from '../../store/grants.js';
import { StoreUnavailable } from '../../store/store.js';
import { notice, PAGE_HEADERS, page } from '../people/html.js';
import { findPerson } from '../people/person.js';
import type { PageServer } from '../people/visit.js';
import { audienceOf } from './access-tokens.js';
import { admitClient, allowSecureLoopback, EVERY_CLIENT, ignoreRootSlash } from './clients.js';
import { offeredScopes } from './offered-scopes.js';
import { spendRefreshTokensLast } from './rotation.js';
import { storageFor } from './storage.js';

const HOUR_S = 3600;
const DAY_S = 24 * HOUR_S;
const MAX_CLIENT_DOCUMENT_BYTES = 64 * 1024;

/** Holds the id of the request that this browser is being asked about. */
export const CONSENT_COOKIE = 'toolc_consent';
export const RESUME_COOKIE = 'toolc_resume';
export const AUTHORIZE_PATH = '/v1/oauth/authorize';
export const CONSENT_PATH = '/v1/oauth/consent/';
/** How long a person has to answer. */
export const CONSENT_S = HOUR_S / 2;

/** The authorization server for the address `site`. */
export function createProvider(server: PageServer, site: string): Provider {
  const provider = new Provider(site, configure(server, site));
  allowSecureLoopback(provider);
  ignoreRootSlash(provider);
  spendRefreshTokensLast(provider, server);
  // Behind a proxy the request does not say how it came, and must not be believed if it does.
  const { protocol, host: name } = new URL(site);
  Object.defineProperties(provider.request, { protocol: { value: protocol.slice(0, -1) }, host: { value: name } });
  provider.on('server_error', (context, error) => {
    server.log.error('An OAuth request failed', { error });
    if (error instanceof StoreUnavailable) context.status = 503;
  });
  // Anyone can register a web address, so a link to this server must not lead on to one before a person has seen a page.
  provider.on('authorization.error', ({ oidc }, error) => {
    if (oidc.route === 'authorization' && URL.parse(String(oidc.params?.redirect_uri))?.protocol === 'https:')
      error.allow_redirect = false;
  });
  provider.use(async (context, next) => {
    await next();
    const { body, oidc } = context;
    if (!isObject(body)) return;
    if (typeof body.scope === 'string')
      body.scope = body.scope
        .split(' ')
        .filter((scope) => scope !== IN_EVERY_GRANT)
        .join(' ');
    if (oidc?.route === 'discovery') body.scopes_supported = offeredScopes(server);
  });
  return provider;
}

function configure(server: PageServer, site: string): Configuration {
  const { catalog } = server;
  const { Prompt, Check } = interactionPolicy;
  const outbound = new Outbound(new Set(), catalog.egress?.allow, MAX_CLIENT_DOCUMENT_BYTES);
  const off = { enabled: false };
  return {
    adapter: (model) => storageFor(server, model),
    // It will not start without a key. Tokens are opaque and there are no ID tokens, so nothing is ever signed with it.
    jwks: { keys: [generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' })] },
    routes: {
      authorization: AUTHORIZE_PATH,
      token: '/v1/oauth/token',
      registration: '/v1/oauth/register',
      revocation: '/v1/oauth/revoke',
      jwks: '/v1/oauth/jwks',
      end_session: '/v1/oauth/end',
    },
    cookies: { names: { session: 'toolc_oauth', interaction: CONSENT_COOKIE, resume: RESUME_COOKIE } },
    responseTypes: ['code'],
    scopes: [IN_EVERY_GRANT],
    clientAuthMethods: ['none'],
    clientDefaults: structuredClone(EVERY_CLIENT),
    extraClientMetadata: {
      properties: ['client_name'],
      validator: (context, _key, _value, metadata) => admitClient(metadata, context?.oidc?.route === 'registration'),
    },
    clientBasedCORS: () => true,
    fetch: (url, init) => fetchThrough(outbound, String(url), init),
    clockTolerance: 0,
    ttl: {
      AccessToken: HOUR_S,
      RefreshToken: 90 * DAY_S,
      AuthorizationCode: 60,
      Interaction: CONSENT_S,
      Session: 1,
    },
    pkce: { required: () => true },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    revokeGrantPolicy: () => true,
    interactions: {
      policy: [
        new Prompt({ name: 'login', requestable: true }),
        new Prompt(
          { name: 'consent', requestable: true },
          new Check('consent', 'a person must approve', ({ oidc }) => !oidc.result?.consent),
        ),
      ],
      url: (_context, { uid }) => site + CONSENT_PATH + uid,
    },
    async findAccount(_context, accountId) {
      return (await findPerson(server, accountId)) && { accountId, claims: () => ({ sub: accountId }) };
    },
    async renderError(context, { error, error_description: reason }) {
      context.set(PAGE_HEADERS);
      const title = 'That did not work';
      const advice = notice(title, "The application's request cannot be taken. Go back to it, and connect again.");
      context.body = String(await page(catalog.name, title, html`${advice}<pre>${error}: ${reason}</pre>`));
    },
    features: {
      devInteractions: off,
      dPoP: off,
      pushedAuthorizationRequests: off,
      rpInitiatedLogout: off,
      userinfo: off,
      registration: { enabled: true, issueRegistrationAccessToken: false },
      clientIdMetadataDocument: { enabled: true, ack: 'draft-03' },
      revocation: { enabled: true, allowedPolicy: (_context, client, token) => token.clientId === client.clientId },
      resourceIndicators: {
        enabled: true,
        defaultResource: () => site,
        useGrantedResource: () => true,
        getResourceServerInfo(_context, resource) {
          if (resource !== site) throw new errors.InvalidTarget('the resource is not this server');
          return {
            scope: [...offeredScopes(server), IN_EVERY_GRANT].join(' '),
            audience: audienceOf(server),
            accessTokenFormat: 'opaque',
          };
        },
      },
    },
  };
}
