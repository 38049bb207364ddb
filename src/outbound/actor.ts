import type { Eventually } from '../base/eventually.js';
import { Failure } from '../base/failures.js';
import type { Api } from '../catalog/config.js';
import { Scrubbers } from './scrubber.js';
import type { Secrets } from './secrets.js';

/** A token that stands for one caller at one API. */
export interface CallerToken {
  value: string;
  /** Knows this token, and any that was issued with it. */
  secrets: Secrets;
}

/** Gives the error to fail with when the service does not take a token. With `isUnderWay`, it may have acted before it said so. */
export type RefuseToken = (status: string, isUnderWay?: boolean) => Failure;

const REFUSED = new Failure('unprocessable', 'The service refused the token.');
const REFUSED_LATE = new Failure(
  'unprocessable',
  'The service refused the token part of the way. It has been renewed.',
  {
    isRetryable: true,
  },
);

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
export class Actor extends Scrubbers {
  readonly #source: TokenSource;

  constructor(
    /** Whatever is kept between calls, such as a session, must be kept under this. */
    readonly id: string,
    source: TokenSource,
  ) {
    super([]);
    this.#source = source;
  }

  async token(api: Api): Promise<string> {
    return this.#use(await this.#source.tokenFor(api));
  }

  /** A request whose token is refused has not been acted on, so it is sent once more if the connection gives a new one. */
  async send<T>(api: Api, send: (token: string, refuseToken?: RefuseToken) => Promise<T>): Promise<T> {
    const token = await this.#source.tokenFor(api);
    if (api.auth?.type !== 'connection') return send(this.#use(token));
    try {
      return await send(this.#use(token), (_status, isUnderWay) => (isUnderWay ? REFUSED_LATE : REFUSED));
    } catch (error) {
      if (error !== REFUSED && error !== REFUSED_LATE) throw error;
      const next = this.#use(await this.#source.renew(api, token));
      if (error === REFUSED_LATE) throw error;
      return send(next, () => this.#source.refusal(api));
    }
  }

  #use({ value, secrets }: CallerToken): string {
    if (!this.scrubbers.includes(secrets)) this.scrubbers.push(secrets);
    return value;
  }
}

/** Whether a header can hold it as it is. */
export function isToken(value: unknown): value is string {
  return typeof value === 'string' && /^[!-~]+$/.test(value);
}
