import { Failure } from '../base/failures.js';
import { valueAt } from '../base/json.js';
import type { Auth } from '../catalog/config.js';
import type { OutboundRequest, Reply } from './messages.js';
import { jsonOf } from './replies.js';
import { readSetting, Secrets } from './secrets.js';
import { asksToWait, refuseStatus } from './statuses.js';

const TOKEN_TIMEOUT_MS = 15_000;
const REFRESH_MARGIN_MS = 60_000;

/** How long a token is used before the next one is asked for. */
export const freshFor = (lifetimeMs: number): number => Math.max(lifetimeMs / 2, lifetimeMs - REFRESH_MARGIN_MS);

export function basic(username: string, password: string, secrets: Secrets): string {
  return `Basic ${secrets.note(Buffer.from(`${username}:${password}`).toString('base64'))}`;
}

/** RFC 6749 has every server take the client's secret in the header, yet some take it only in the form. */
export function tokenRequest(
  grant: Record<string, string>,
  { id, secret }: { id: string; secret?: string },
  inForm: boolean,
  secrets = new Secrets(),
): Omit<OutboundRequest, 'url'> {
  const headers: Record<string, string> = {
    accept: 'application/json',
    'content-type': 'application/x-www-form-urlencoded',
  };
  if (!inForm) headers.authorization = basic(encodeURIComponent(id), encodeURIComponent(secret ?? ''), secrets);
  const client = inForm && { client_id: id, ...(secret && { client_secret: secret }) };
  return { method: 'POST', headers, body: String(new URLSearchParams({ ...grant, ...client })) };
}

/** An API's access token, by OAuth's client credentials grant. */
export class Tokens {
  #token: { value: Promise<string>; staleAt: number } | undefined;

  constructor(
    private readonly auth: Extract<Auth, { type: 'oauth2' }>,
    private readonly secrets: Secrets,
    /** Sends a request to the token endpoint. */
    private readonly send: (request: Omit<OutboundRequest, 'url'>) => Promise<Reply>,
  ) {}

  /** Drops a token that `get` gave, unless another has replaced it. */
  drop(token: Promise<string>): void {
    if (this.#token?.value === token) this.#token = undefined;
  }

  /** Calls that need a token at the same time share one request for it. */
  get(): Promise<string> {
    if (this.#token && this.#token.staleAt > Date.now()) return this.#token.value;
    void this.#token?.value.then(
      (old) => this.secrets.forget(old),
      () => {},
    );
    const token = {
      staleAt: Number.POSITIVE_INFINITY,
      value: this.#fetch().then(
        ({ value, lifetimeMs }) => {
          token.staleAt = Date.now() + freshFor(lifetimeMs);
          return this.secrets.note(value);
        },
        (error) => {
          token.staleAt = 0;
          const { code, message, details } =
            error instanceof Failure ? error : new Failure('upstream_error', 'It did not answer in time.');
          // The endpoint's reply is not quoted: it may hold a token in a form that could not be read.
          throw new Failure(
            code === 'unprocessable' ? 'upstream_error' : code,
            `No token could be had for the service. ${message}`,
            { isRetryable: details.isRetryable, retryAfterMs: details.retryAfterMs },
          );
        },
      ),
    };
    this.#token = token;
    return token.value;
  }

  async #fetch(): Promise<{ value: string; lifetimeMs: number }> {
    const { auth } = this;
    const client = { id: readSetting(auth.clientId), secret: this.secrets.read(auth.clientSecret) };
    const grant = {
      grant_type: 'client_credentials',
      ...(auth.scopes?.length && { scope: auth.scopes.join(' ') }),
      ...(auth.audience && { audience: auth.audience }),
    };
    const ask = (inForm: boolean) =>
      this.send({
        ...tokenRequest(grant, client, inForm, this.secrets),
        signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS),
      });
    const first = await ask(false);
    const reply = [400, 401].includes(first.status) ? await ask(true) : first;
    if (reply.status >= 500 || asksToWait(reply)) refuseStatus(reply);
    const body = reply.status === 200 ? await jsonOf(reply) : undefined;
    const value = valueAt(body, ['access_token']);
    if (typeof value !== 'string')
      throw new Failure('upstream_error', `The token endpoint answered ${reply.status}, without a token.`);
    return { value, lifetimeMs: 1000 * (Number(valueAt(body, ['expires_in'])) || 300) };
  }
}
