import {
  createRemoteJWKSet,
  customFetch,
  errors,
  type JWTPayload,
  type JWTVerifyGetKey,
  type JWTVerifyResult,
  jwtVerify,
} from 'jose';
import { Failure } from '../../base/failures.js';
import { getOwn, valueAt } from '../../base/json.js';
import type { Catalog } from '../../catalog/model.js';
import { fetchThrough, Outbound } from '../../outbound/client.js';
import { readSetting } from '../../outbound/secrets.js';
import { type Identity, toCaller } from '../../runtime/credentials.js';
import type { ServerContext } from '../../server/context.js';
import type { IssuerContext } from '../people/issuer.js';
import { offeredScopes } from './offered-scopes.js';

const TIMEOUT_MS = 5000;
/** Whoever sends tokens must not be able to make the server hammer an issuer that is down. */
const RETRY_AFTER_MS = 1000;
const CLOCK_SKEW_S = 5;
const UNCHECKABLE = new Failure(
  'service_unavailable',
  "The identity provider's keys cannot be had. Nothing ran: try again shortly.",
);

type Verifier = IssuerContext & Pick<ServerContext, 'log'>;

const keySets = new WeakMap<Verifier, Promise<JWTVerifyGetKey>>();

/** Who holds a JWT of the identity provider that `toolc.yaml` names. */
export async function identityOfJwt(server: Verifier, token: string): Promise<Identity | undefined> {
  const { oauth = {} } = server.catalog;
  const claims = await verify(server, token).catch((error) => {
    if (error === UNCHECKABLE || !(error instanceof errors.JOSEError)) throw error;
  });
  if (!claims) return undefined;
  const { org: orgClaim = 'org_id', subject: subjectClaim = 'sub', scopes: scopesClaim = 'scope' } = oauth.claims ?? {};
  const [org, subject] = [orgClaim, subjectClaim]
    .map((name) => getOwn(claims, name))
    .map((it) => (Number.isSafeInteger(it) ? String(it) : it));
  if (!org || typeof org !== 'string' || !subject || typeof subject !== 'string') return undefined;

  const held = [getOwn(claims, scopesClaim)].flat().flatMap((it) => (typeof it === 'string' ? it.split(' ') : []));
  const grantable = offeredScopes(server);
  const caller = toCaller({
    org,
    subject,
    credentialId: JSON.stringify([subject, claims.client_id ?? claims.azp ?? null]),
    scopes: grantable.filter((scope) => held.includes(scope)),
    grantable,
    authType: 'oauth',
    rate: oauth.rate,
  });
  return { caller, expiresAt: 1000 * (claims.exp as number) };
}

async function verify(server: Verifier, token: string): Promise<JWTPayload | undefined> {
  const { issuer = '', audience = '' } = server.catalog.oauth ?? {};
  const keyOf: JWTVerifyGetKey = async (header, input) => {
    try {
      return await (await keysOf(server))(header, input);
    } catch (error) {
      if (
        error instanceof errors.JWKSNoMatchingKey ||
        error instanceof errors.JWKSMultipleMatchingKeys ||
        error instanceof errors.JOSENotSupported
      )
        throw error;
      server.log.error("The identity provider's keys cannot be had", { error });
      throw UNCHECKABLE;
    }
  };
  const expected = {
    issuer: readSetting(issuer),
    audience: readSetting(audience),
    requiredClaims: ['exp'],
    clockTolerance: CLOCK_SKEW_S,
  };
  const verified = await jwtVerify(token, keyOf, expected);
  return isOfAnotherKind(verified) ? undefined : verified.payload;
}

/** Few issuers mark an access token as RFC 9068 has it, so only a token that says it is something else is refused. */
function isOfAnotherKind({ protectedHeader: { typ = 'JWT' }, payload }: JWTVerifyResult): boolean {
  const isIdToken = 'at_hash' in payload || 'c_hash' in payload || payload.typ === 'ID' || payload.token_use === 'id';
  return isIdToken || !/^(application\/)?(jose|(at\+)?jwt)$/i.test(typ);
}

function keysOf(server: Verifier): Promise<JWTVerifyGetKey> {
  let keys = keySets.get(server);
  if (!keys) {
    keys = discover(server.catalog);
    keySets.set(server, keys);
    keys.catch(() => setTimeout(() => keySets.delete(server), RETRY_AFTER_MS).unref());
  }
  return keys;
}

/** OpenID Connect and RFC 8414 each have their own place for an issuer's metadata. */
async function discover({ oauth, egress }: Catalog): Promise<JWTVerifyGetKey> {
  const issuer = readSetting(oauth?.issuer ?? '');
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  const outbound = new Outbound(new Set([origin]), egress?.allow);
  for (const url of [
    `${origin}${path}/.well-known/openid-configuration`,
    `${origin}/.well-known/oauth-authorization-server${path}`,
  ]) {
    const response = await fetchThrough(outbound, url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    const metadata = response.ok ? await response.json().catch(() => undefined) : undefined;
    const keysUrl = valueAt(metadata, ['jwks_uri']);
    if (typeof keysUrl === 'string')
      return createRemoteJWKSet(new URL(keysUrl), { [customFetch]: (at, init) => fetchThrough(outbound, at, init) });
  }
  throw new Error(`${issuer} publishes no metadata with a jwks_uri.`);
}
