import { Failure } from '../base/failures.js';
import { getOwn, mapValues } from '../base/json.js';
import { actsAsCaller, namesSetBy } from '../catalog/api.js';
import type { Api, Setting } from '../catalog/config.js';
import { failureTest } from '../catalog/fails-when.js';
import { projectPatterns } from '../workers/patterns/runner.js';
import type { Actor, RefuseToken } from './actor.js';
import { encode } from './charsets.js';
import type { Outbound } from './client.js';
import { notSetUp, unsendable } from './failures.js';
import type { OutboundRequest, Reply } from './messages.js';
import { refuseSignInForm } from './redirects.js';
import { Bytes, contentOf } from './replies.js';
import { readSetting, type Secrets } from './secrets.js';
import { reportsInvalidToken } from './statuses.js';
import { basic, Tokens } from './tokens.js';

type Pair = [name: string, value: string];

/** What to add to a request for a service to know who sends it. */
export interface Authorisation {
  headers: Record<string, string>;
  query?: Map<string, string>;
  /** For when the service no longer takes a token that can be replaced. Throw what it gives. */
  refuseToken?: RefuseToken;
}

/** What credentials depend on, of the call that a request is made for. */
export interface Sender {
  idempotencyKey?: string;
  actor?: Actor;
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

/** A cookie goes back as the service gave it, so nothing in it is escaped. */
function asCookie([name, value]: Pair): string {
  if (/[^ -:<-~]/.test(value)) throw notSetUp(`the cookie ${name} holds a semicolon, or what is not printable ASCII`);
  return `${name}=${value}`;
}

function required(actor: Actor | undefined): Actor {
  if (actor) return actor;
  throw notSetUp("only the project's own tools can use a caller's token");
}

/** A connected API: its address, its credentials, and the way out to it. It serves all callers, and keeps no token of theirs. */
export class Service {
  #isFailure: ((body: unknown) => boolean) | undefined;
  readonly #tokens: Tokens | undefined;
  readonly #base: URL | undefined;

  constructor(
    readonly api: Api | undefined,
    public outbound: Outbound,
    readonly secrets: Secrets,
    readonly access: Access,
  ) {
    // A tenant's code or sdk tool may have credentials and no address.
    this.#base = api?.baseUrl ? addressOf(api.baseUrl) : undefined;
    const auth = api?.auth;
    if (auth?.type === 'oauth2')
      this.#tokens = new Tokens(auth, secrets, (request) => {
        const url = addressOf(auth.tokenUrl);
        return (access === 'tenant' ? this.outbound : this.outbound.trusting(url)).request({ ...request, url });
      });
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

  /** The names in the query that are the API's to set. */
  get queryNames(): string[] {
    return namesSetBy(this.api ?? {}).query;
  }

  /** Sends a request, with what the API adds if it goes to the API's origin. */
  async request(asked: OutboundRequest & Sender): Promise<Reply> {
    const request = this.access === 'shared' ? { ...asked, vet: (url: URL) => this.#confined(url) } : asked;
    if (!this.api || request.url.origin !== this.#base?.origin) return this.#send(request);
    const keyHeader = this.api.idempotencyHeader?.toLowerCase();
    // A project's tool may send a key of its own. A tenant's may not: it could be the one that another tenant sent.
    const { [keyHeader ?? '']: ownKey, ...own } = request.headers;
    const key = this.access === 'shared' ? request.idempotencyKey : (ownKey ?? request.idempotencyKey);
    return this.authorised({ idempotencyKey: key, actor: asked.actor }, async ({ headers, query, refuseToken }) => {
      if (headers.cookie && own.cookie) {
        const cookies = own.cookie
          .split(/;\s*/)
          .filter((it) => !getOwn(this.api?.cookies, it.split('=', 1).join().trimEnd()));
        headers.cookie = [headers.cookie, ...cookies].join('; ');
      }
      const reply = await this.#send({ ...request, secretParameters: query, headers: { ...own, ...headers } });
      // Another origin was not sent the token, so its 401 says nothing of it.
      if (!refuseToken || reply.url.origin !== request.url.origin) return reply;
      // A redirect may come after a change was made, which must not be sent again.
      const isUnderWay = request.effects && !request.isSafe && reply.url !== request.url;
      if (reply.status === 401) throw refuseToken('401', isUnderWay);
      if (this.api?.auth?.type !== 'connection' || !reportsInvalidToken(reply)) return reply;
      // Only `failsWhen` can tell such a refusal from data that has the same words.
      await this.refuseFailure(await contentOf(reply)).catch((error: Failure) => {
        if (!error.details?.isRefusal) throw error;
        if (!request.isSafe) request.effects?.retract();
        throw refuseToken('200', isUnderWay);
      });
      return reply;
    });
  }

  /** The one way to a call's credentials. `send` runs a second time if it throws `refuseToken()` and a connection is renewed. */
  async authorised<T>(
    { idempotencyKey, actor }: Sender,
    send: (authorisation: Authorisation) => Promise<T>,
  ): Promise<T> {
    const fixed = await this.#authorisation(idempotencyKey);
    if (!actsAsCaller(this.api)) return send(fixed);
    return required(actor).send(this.api as Api, (token, refuseToken) =>
      send({ query: fixed.query, headers: { ...fixed.headers, authorization: `Bearer ${token}` }, refuseToken }),
    );
  }

  /** Throws if the body of a successful reply is, by the API's `failsWhen`, a refusal. */
  async refuseFailure(body: unknown): Promise<void> {
    if (!this.api?.failsWhen || body instanceof Bytes) return;
    this.#isFailure ??= failureTest(this.api.failsWhen);
    const isFailure = await projectPatterns.run(body, this.#isFailure);
    if (isFailure instanceof Failure)
      throw new Failure('upstream_error', "The reply takes too long to check against the API's failsWhen.");
    if (isFailure)
      throw new Failure('unprocessable', 'The service refused the request.', {
        outside: JSON.stringify(body),
        isRefusal: true,
      });
  }

  async #authorisation(idempotencyKey?: string): Promise<Authorisation> {
    const { auth, idempotencyHeader, cookies } = this.api ?? {};
    const headers = Object.fromEntries(this.#pairs(this.api?.headers).map(([name, it]) => [name.toLowerCase(), it]));
    const query = new Map(this.#pairs(this.api?.query));
    if (cookies)
      headers.cookie = [headers.cookie ?? [], this.#pairs(cookies, 'cookie').map(asCookie)].flat().join('; ');
    if (idempotencyHeader && idempotencyKey) headers[idempotencyHeader.toLowerCase()] = idempotencyKey;
    if (auth?.type === 'apiKey' && auth.in === 'query') query.set(auth.name, this.secrets.read(auth.key));
    else if (auth?.type === 'apiKey') headers[auth.name.toLowerCase()] = this.secrets.read(auth.key);
    else if (auth?.type === 'bearer') headers.authorization = `Bearer ${this.secrets.read(auth.token)}`;
    else if (auth?.type === 'basic') {
      const { username, password } = this.secrets.readLogin(auth);
      headers.authorization = basic(username, password, this.secrets);
    }
    if (!this.#tokens) return { headers, query };

    const token = this.#tokens.get();
    headers.authorization = `Bearer ${await token}`;
    const refuseToken = (status: string) => {
      this.#tokens?.drop(token);
      const message = `The service refused the request with status ${status}. A new token is fetched for the next one.`;
      return new Failure('unprocessable', message, { isRetryable: true });
    };
    return { headers, query, refuseToken };
  }

  /** A value that the tool's own definition names. */
  read(setting: Setting, name: string): string {
    return this.secrets.readNamed(name, this.#ofTool(setting));
  }

  /** The API's secrets by their names in `auth`, for `code` and `sdk`. For OAuth that is a `token`, and not the client's secret. */
  async credentials({ actor }: Sender): Promise<Record<string, string>> {
    const auth = this.access === 'shared' ? undefined : this.api?.auth;
    if (auth?.type === 'oauth2') return { token: await (this.#tokens as Tokens).get() };
    if (auth?.type === 'connection' || auth?.type === 'caller')
      return { token: await required(actor).token(this.api as Api) };
    if (auth?.type === 'basic') return this.secrets.readLogin(auth);
    return mapValues<Setting, string>(
      !auth ? {} : auth.type === 'bearer' ? { token: auth.token } : { key: auth.key },
      (it) => this.secrets.read(it),
    );
  }

  async #send(request: OutboundRequest): Promise<Reply> {
    const { body, headers } = request;
    const encoded = typeof body === 'string' ? encode(body, headers['content-type'] ?? '') : body;
    if (encoded === null) throw unsendable('The request', 'it has a character that its character set cannot hold');
    const reply = await this.outbound.request(encoded === body ? request : { ...request, body: encoded });
    refuseSignInForm(request, reply);
    return reply;
  }

  #pairs(settings: Record<string, Setting> = {}, header?: string): Pair[] {
    return Object.entries(settings).map(([name, setting]) => [name, this.secrets.readNamed(header ?? name, setting)]);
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
}
