import { andThen, type Eventually } from '../base/eventually.js';
import { isObject } from '../base/json.js';
import { clockOf } from '../store/clock.js';
import { DEFAULT_RATE, findKey, isRevoked, scopesOf } from '../store/keys.js';
import type { Store } from '../store/store.js';
import type { Caller, CallerClaims } from './caller.js';

/** A revoked credential must stop working in every process within a second. */
const REMEMBER_MS = 500;

/** Completes a caller. It is frozen, since every call with the same credential is handed the same one. */
export function toCaller(claims: CallerClaims): Caller {
  const { org, scopes, subject = claims.credentialId, credentialId = subject } = claims;
  const isName = (name: unknown): name is string => typeof name === 'string' && name !== '';
  const { rate = DEFAULT_RATE } = claims;
  if (!isName(org) || !isName(subject) || !isName(credentialId))
    throw new TypeError('A caller needs org, and subject or credentialId, as text.');
  if (![scopes, ...Object.values(claims.limits ?? {})].every(Array.isArray))
    throw new TypeError("A caller's scopes, and each of its limits, must be an array.");
  if (!Number.isSafeInteger(rate) || rate < 0) throw new TypeError("A caller's rate must be a whole number.");
  if (!isObject(claims.claims ?? {})) throw new TypeError("A caller's claims must be an object.");
  const limits = Object.entries(claims.limits ?? {}).map(([resource, ids]) => [resource, Object.freeze([...ids])]);
  return Object.freeze({
    org,
    subject,
    credentialId,
    scopes: Object.freeze([...scopes]),
    limits: Object.freeze(Object.fromEntries(limits)),
    claims: Object.freeze({ ...claims.claims }),
    authType: claims.authType ?? 'api_key',
    canSend: claims.canSend === true,
    rate,
    ...((claims.isPerson ?? claims.subject !== undefined) && { isPerson: true }),
    ...(claims.grantable && { grantable: Object.freeze([...claims.grantable]) }),
  });
}

/** Whose a credential is, and until when. One that no longer works has expired at 0. */
export interface Identity {
  caller: Caller;
  expiresAt: number | null;
}

export async function identityOfKey(
  store: Store,
  secret: string,
  roles: Record<string, string[]>,
): Promise<Identity | undefined> {
  const key = await findKey(store, secret);
  if (!key) return undefined;
  const hasEnded = isRevoked(key) || (key.expiresAt !== null && (await clockOf(store).hasPassed(key.expiresAt)));
  const caller = toCaller({
    ...key,
    subject: key.userId ?? undefined,
    credentialId: key.id,
    scopes: scopesOf(key, roles),
  });
  return { caller, expiresAt: hasEnded ? 0 : key.expiresAt };
}

/** Tells who holds a credential. Answers are remembered briefly, so that a busy one costs neither a hash nor a query. */
export class Credentials {
  #known = new Map<string, Eventually<Identity | undefined>>();
  #forgetAt = 0;

  constructor(private readonly find: (secret: string) => Promise<Identity | undefined>) {}

  identify(secret: string): Eventually<Caller | undefined> {
    return andThen(this.#identityOf(secret), unlessExpired);
  }

  /** Whose it is, even if it no longer works. That admits nobody: it tells the audit whose 401 it is. */
  holderOf(secret: string): Eventually<Caller | undefined> {
    return andThen(this.#identityOf(secret), (identity) => identity?.caller);
  }

  #identityOf(secret: string): Eventually<Identity | undefined> {
    const now = performance.now();
    if (now >= this.#forgetAt) {
      this.#known = new Map();
      this.#forgetAt = now + REMEMBER_MS;
    }
    const known = this.#known;
    const identity = known.get(secret);
    if (identity || known.has(secret)) return identity;
    const lookup = this.find(secret);
    known.set(secret, lookup);
    return lookup.then((found) => {
      known.set(secret, found);
      return found;
    });
  }
}

function unlessExpired(identity: Identity | undefined): Caller | undefined {
  return identity && (identity.expiresAt === null || identity.expiresAt > Date.now()) ? identity.caller : undefined;
}
