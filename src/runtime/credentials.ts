import { type ApiKey, DEFAULT_RATE, findKey, statusOf } from '../store/keys.js';
import type { Store } from '../store/store.js';
import type { Caller, CallerClaims } from './caller.js';

/** A revoked key must stop working in every process within a second. */
const REMEMBER_MS = 500;

/** Completes a caller. It is frozen, since every call with the same credential is handed the same one. */
export function toCaller(claims: CallerClaims): Caller {
  const { org, scopes, subject = claims.credentialId, credentialId = subject } = claims;
  if (
    typeof org !== 'string' ||
    typeof subject !== 'string' ||
    typeof credentialId !== 'string' ||
    !Array.isArray(scopes)
  ) {
    throw new TypeError('A caller needs org and subject (or credentialId) as strings, and scopes as an array.');
  }
  const limits = Object.entries(claims.limits ?? {}).map(([resource, ids]) => [resource, Object.freeze([...ids])]);
  return Object.freeze({
    org,
    subject,
    credentialId,
    scopes: Object.freeze([...scopes]),
    limits: Object.freeze(Object.fromEntries(limits)),
    authType: claims.authType ?? 'api_key',
    canSend: claims.canSend === true,
    rate: claims.rate ?? DEFAULT_RATE,
  });
}

/** Tells who holds an API key. Answers are remembered briefly, so that a busy key costs neither a hash nor a query. */
export class KeyRing {
  #known = new Map<string, Promise<{ key: ApiKey; caller: Caller } | undefined>>();
  #forgetAt = 0;

  constructor(private readonly store: Store) {}

  async identify(secret: string): Promise<Caller | undefined> {
    const now = performance.now();
    if (now >= this.#forgetAt) {
      this.#known = new Map();
      this.#forgetAt = now + REMEMBER_MS;
    }
    let lookup = this.#known.get(secret);
    if (lookup === undefined) {
      lookup = findKey(this.store, secret).then((key) => key && { key, caller: toCaller({ ...key, subject: key.id }) });
      this.#known.set(secret, lookup);
    }
    const found = await lookup;
    return found && statusOf(found.key) === 'active' ? found.caller : undefined;
  }
}
