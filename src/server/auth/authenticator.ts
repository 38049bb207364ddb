import { andThen, type Eventually } from '../../base/eventually.js';
import { Failure } from '../../base/failures.js';
import type { Caller } from '../../runtime/caller.js';
import { Credentials, type Identity, identityOfKey, toCaller } from '../../runtime/credentials.js';
import type { ServerContext } from '../context.js';
import type { Hooks } from '../extension.js';
import type { Exchange } from '../http/exchange.js';
import { acquireLease } from './admission.js';
import { chargeRate } from './rate.js';

export const UNAUTHORIZED = new Failure('unauthorized', 'The credential is unknown, expired or revoked.');
const NO_CREDENTIAL = new Failure('unauthorized', 'Send a credential as "Authorization: Bearer <key>".');

/** Tells who is calling: by toolc's keys or else the application's `authenticate`, and by extensions' tokens. */
export class Authenticator {
  readonly credentials = new Credentials((secret) => this.#identityOf(secret));
  readonly #finders: NonNullable<Hooks['identityOf']>[];
  readonly #challenge = (exchange: Exchange) => Object.assign({}, ...this.hooks.map((it) => it.challenge?.(exchange)));

  constructor(
    private readonly context: Pick<ServerContext, 'catalog' | 'options' | 'store' | 'limiter'>,
    private readonly hooks: readonly Pick<Hooks, 'identityOf' | 'challenge'>[],
  ) {
    const { catalog, options, store } = context;
    this.#finders = hooks.flatMap((it) => it.identityOf ?? []);
    if (!options.authenticate) this.#finders.unshift((secret) => identityOfKey(store, secret, catalog.roles));
  }

  /** The caller of a request that has a valid credential and is within its rate and its share. */
  admit(exchange: Exchange): Eventually<Caller | Failure> {
    exchange.challengeParameters = this.#challenge;
    return andThen(this.identify(exchange), (caller): Eventually<Caller | Failure> => {
      exchange.caller = caller;
      if (caller)
        return andThen(
          chargeRate(this.context.limiter, exchange, caller, 1),
          (refusal) => refusal ?? andThen(acquireLease(exchange, caller), (refusal) => refusal ?? caller),
        );
      const hasCredential = exchange.header('authorization') !== undefined;
      exchange.challenge({ error: hasCredential ? 'invalid_token' : undefined });
      if (!hasCredential) return NO_CREDENTIAL;
      const secret = bearerOf(exchange.header('authorization'));
      return andThen(secret === undefined ? undefined : this.credentials.holderOf(secret), (holder) =>
        holder ? new Failure(UNAUTHORIZED.code, UNAUTHORIZED.message, { holder }) : UNAUTHORIZED,
      );
    });
  }

  /** Counts against nothing, so a stream that stays open can ask again. */
  identify(exchange: Exchange): Eventually<Caller | undefined> {
    const secret = bearerOf(exchange.header('authorization'));
    const { options } = this.context;
    const known = secret && this.#finders.length > 0 ? this.credentials.identify(secret) : undefined;
    const { authenticate } = options;
    if (!authenticate) return known;
    const ofApplication = async () => {
      const claims = await authenticate.call(options, ...exchange.native);
      return claims ? toCaller(claims) : undefined;
    };
    return andThen(known, (caller) => caller ?? ofApplication());
  }

  async #identityOf(secret: string): Promise<Identity | undefined> {
    for (const find of this.#finders) {
      const holder = await find(secret);
      if (holder) return holder;
    }
    return undefined;
  }
}

export function bearerOf(authorization = ''): string | undefined {
  return /^bearer +(\S+)$/i.exec(authorization)?.[1];
}
