import type { Eventually } from '../base/eventually.js';
import type { Failure } from '../base/failures.js';
import type { Api } from '../catalog/config.js';
import type { Secrets } from './secrets.js';

/** A token that stands for one caller at one API. */
export interface CallerToken {
  value: string;
  /** Knows this token, and any that was issued with it. */
  secrets: Secrets;
}

/** Where one call's tokens come from. Each function throws what the call is to fail with. */
export interface TokenSource {
  tokenFor(api: Api): Eventually<CallerToken>;
  /** Another token, in place of one that the service has refused. */
  renew(api: Api, refused: CallerToken): Promise<CallerToken>;
  /** The failure for when a new token is refused too. */
  refusal(api: Api): Failure;
}

/**
 * One call's caller, as the APIs of type `connection` and `caller` meet them. A `Service` is shared by all callers, so
 * their tokens pass only through this. It also keeps the cost of scrubbing from growing with the number of people.
 */
export class Actor {
  readonly #source: TokenSource;
  readonly #used = new Set<Secrets>();

  constructor(
    /** Whatever is kept between calls, such as a session, must be kept under this. */
    readonly id: string,
    source: TokenSource,
  ) {
    this.#source = source;
  }

  async token(api: Api, refused?: CallerToken): Promise<CallerToken> {
    const token = await (refused ? this.#source.renew(api, refused) : this.#source.tokenFor(api));
    this.#used.add(token.secrets);
    return token;
  }

  refusal(api: Api): Failure {
    return this.#source.refusal(api);
  }

  scrub(text: string): string {
    return [...this.#used].reduce((rest, secrets) => secrets.scrub(rest), text);
  }

  scrubJson(json: string): string {
    return [...this.#used].reduce((rest, secrets) => secrets.scrubJson(rest), json);
  }

  scrubBytes(bytes: Uint8Array): Uint8Array {
    return [...this.#used].reduce((rest, secrets) => secrets.scrubBytes(rest), bytes);
  }
}

/** Whether a header can hold it as it is. */
export function isToken(value: unknown): value is string {
  return typeof value === 'string' && /^[!-~]+$/.test(value);
}
