import { mapValues, valueAt } from '../catalog/json.js';
import type { Api, Auth, Setting } from '../catalog/methods/config.js';
import { ExecutionError, notSetUp, unsendable } from './execution.js';
import type { Outbound, OutboundRequest, Reply } from './outbound/client.js';
import { jsonOf } from './replies.js';
import { readSetting, type Secrets } from './secrets.js';

const TOKEN_PATIENCE_MS = 15_000;

/** What to add to a request for a service to know who sends it. */
export interface Authorisation {
  headers: Record<string, string>;
  query?: [name: string, value: string];
  /** For when the service no longer takes a token that was fetched: drops it, and gives the error to fail with. */
  refuseToken?(status: string, isUnsent: boolean): ExecutionError;
}

/** Who wrote what: the project both the tool and its API, a tenant both, or a tenant the tool on an API that the project shares. */
export type Access = 'project' | 'tenant' | 'shared';

export function addressOf(setting: Setting): URL {
  const text = readSetting(setting);
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw notSetUp(`${typeof setting === 'string' ? 'its address' : setting.env} is not an http or https URL`);
}

/** The base's query is kept, since some services take their version there. */
function below(base: URL, path: string): URL {
  const url = new URL(`${base.origin}${base.pathname.replace(/\/$/, '')}/${path.replace(/^\//, '')}`);
  url.search = [base.search.slice(1), url.search.slice(1)].filter(Boolean).join('&');
  return url;
}

/** A connected API: its address, its credentials, and the way out to it. The caller's own credential is never part of it. */
export class Service {
  #token: { value: Promise<string>; staleAt: number } | undefined;
  readonly #base: URL | undefined;

  constructor(
    readonly api: Api | undefined,
    public outbound: Outbound,
    readonly secrets: Secrets,
    readonly access: Access,
  ) {
    // A tenant's code or sdk tool may have credentials and no address.
    this.#base = api?.baseUrl ? addressOf(api.baseUrl) : undefined;
  }

  /** The API's address, if the tool has an API. */
  get base(): URL | undefined {
    return this.#base && new URL(this.#base);
  }

  /** Where a method's `endpoint` leads. An address that the project's own definition names is trusted from then on. */
  endpoint(endpoint: Setting | undefined): URL {
    const { base } = this;
    if (base) return endpoint ? this.#confined(below(base, String(endpoint))) : base;
    const url = addressOf(this.#ofTool(endpoint ?? ''));
    if (this.access === 'project') this.outbound = this.outbound.trusting(url);
    return url;
  }

  /** Sends a request, with the API's credentials if it goes to the API's origin. */
  async request(asked: OutboundRequest): Promise<Reply> {
    const request = this.access === 'shared' ? { ...asked, vet: (url: URL) => this.#confined(url) } : asked;
    if (!this.api || request.url.origin !== this.#base?.origin) return this.outbound.request(request);
    const { headers, query, refuseToken } = await this.authorisation();
    const reply = await this.outbound.request({
      ...request,
      secretParameter: query,
      headers: { ...request.headers, ...headers },
    });
    if (reply.status !== 401 || !refuseToken) return reply;
    // After a redirect, the first request may have taken effect.
    throw refuseToken('401', reply.url === request.url);
  }

  async authorisation(): Promise<Authorisation> {
    const { auth, headers: own = {} } = this.api ?? {};
    const headers = Object.fromEntries(
      Object.entries(own).map(([name, value]) => [name.toLowerCase(), this.#read(value)]),
    );
    if (!auth) return { headers };
    if (auth.type !== 'apiKey') {
      const authorization = await this.#header(auth);
      const token = this.#token;
      const refuseToken = (status: string, isUnsent: boolean) => {
        if (this.#token === token) this.#token = undefined;
        const message = `The service refused the request with status ${status}. A new token is fetched for the next one.`;
        return new ExecutionError('unprocessable', message, { isPassing: true, isUnsent });
      };
      return { headers: { ...headers, authorization }, refuseToken: token && refuseToken };
    }
    const key = this.secrets.read(auth.key);
    return auth.in === 'query'
      ? { headers, query: [auth.name, key] }
      : { headers: { ...headers, [auth.name.toLowerCase()]: key } };
  }

  /** A value that the tool's own definition names. */
  read(setting: Setting): string {
    return this.#read(this.#ofTool(setting));
  }

  /** The API's secrets by their names in `auth`, for `code` and `sdk`. For OAuth that is a `token`, and not the client's secret. */
  async credentials(): Promise<Record<string, string>> {
    const auth = this.access === 'shared' ? undefined : this.api?.auth;
    if (auth?.type === 'oauth2') return { token: await this.#accessToken(auth) };
    if (auth?.type === 'basic')
      return { username: readSetting(auth.username), password: this.secrets.read(auth.password) };
    return mapValues<Setting, string>(
      !auth ? {} : auth.type === 'bearer' ? { token: auth.token } : { key: auth.key },
      (it) => this.secrets.read(it),
    );
  }

  /** A value from the environment is taken for a secret, and one that is written in place is not. */
  #read(setting: Setting): string {
    return typeof setting === 'string' ? setting : this.secrets.read(setting);
  }

  #ofTool(setting: Setting): Setting {
    if (typeof setting === 'string' || this.access === 'project') return setting;
    throw notSetUp("a stored tool cannot read the server's environment");
  }

  /** What is shared is the API, and not whatever else its origin serves. Some servers decode a path before they resolve it. */
  #confined(url: URL): URL {
    if (this.access !== 'shared' || url.origin !== this.#base?.origin) return url;
    const prefix = `${this.#base.pathname.replace(/\/$/, '')}/`;
    const climbs = /(\/|%2f|%5c)(\.|%2e){2}(\/|%2f|%5c|;|$)/i.test(url.pathname);
    if (`${url.pathname}/`.startsWith(prefix) && !climbs) return url;
    throw unsendable('The request', "its address is outside the shared API's");
  }

  async #header(auth: Exclude<Auth, { type: 'apiKey' }>): Promise<string> {
    if (auth.type === 'basic') return this.#basic(readSetting(auth.username), this.secrets.read(auth.password));
    return `Bearer ${auth.type === 'bearer' ? this.secrets.read(auth.token) : await this.#accessToken(auth)}`;
  }

  #basic(username: string, password: string): string {
    return `Basic ${this.secrets.note(Buffer.from(`${username}:${password}`).toString('base64'))}`;
  }

  /** Calls that need a token at the same time share one request for it. */
  #accessToken(auth: Extract<Auth, { type: 'oauth2' }>): Promise<string> {
    if (this.#token && this.#token.staleAt > Date.now()) return this.#token.value;
    void this.#token?.value.then(
      (old) => this.secrets.forget(old),
      () => {},
    );
    const token = {
      staleAt: Number.POSITIVE_INFINITY,
      value: this.#fetchToken(auth).then(
        ({ value, lifetimeMs }) => {
          token.staleAt = Date.now() + Math.max(lifetimeMs / 2, lifetimeMs - 60_000);
          return this.secrets.note(value);
        },
        (error) => {
          token.staleAt = 0;
          const reason = error instanceof ExecutionError ? error.message : 'It did not answer in time.';
          // The endpoint's reply is not quoted: it may hold a token in a form that could not be read.
          throw new ExecutionError('upstream_error', `No token could be had for the service. ${reason}`, {
            isPassing: error.particulars?.isPassing,
            isUnsent: true,
          });
        },
      ),
    };
    this.#token = token;
    return token.value;
  }

  async #fetchToken(auth: Extract<Auth, { type: 'oauth2' }>): Promise<{ value: string; lifetimeMs: number }> {
    const url = addressOf(auth.tokenUrl);
    const client = { client_id: readSetting(auth.clientId), client_secret: this.secrets.read(auth.clientSecret) };
    const grant = {
      grant_type: 'client_credentials',
      ...(auth.scopes?.length && { scope: auth.scopes.join(' ') }),
      ...(auth.audience && { audience: auth.audience }),
    };
    const ask = (headers: object, form: Record<string, string>) =>
      (this.access === 'tenant' ? this.outbound : this.outbound.trusting(url)).request({
        url,
        method: 'POST',
        headers: { accept: 'application/json', 'content-type': 'application/x-www-form-urlencoded', ...headers },
        body: String(new URLSearchParams(form)),
        signal: AbortSignal.timeout(TOKEN_PATIENCE_MS),
      });
    // RFC 6749 has every server take the client's secret in the header, yet some take it only in the form.
    const first = await ask(
      { authorization: this.#basic(encodeURIComponent(client.client_id), encodeURIComponent(client.client_secret)) },
      grant,
    );
    const reply = [400, 401].includes(first.status) ? await ask({}, { ...grant, ...client }) : first;
    const body = reply.status === 200 ? jsonOf(reply) : undefined;
    const value = valueAt(body, ['access_token']);
    if (typeof value !== 'string')
      throw new ExecutionError('upstream_error', `The token endpoint answered ${reply.status}, without a token.`);
    return { value, lifetimeMs: 1000 * (Number(valueAt(body, ['expires_in'])) || 300) };
  }
}
