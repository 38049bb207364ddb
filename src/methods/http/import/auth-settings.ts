import { claimName } from '../../../base/words.js';
import type { Api, Auth, FromEnv } from '../../../catalog/config.js';
import { snakeCase } from '../../../importers/names.js';
import { connectionOffer } from './connection-offer.js';
import { nameOf, type Requirement, sorted } from './requirements.js';
import { type Scheme, slotOf } from './schemes.js';

/** The part of an API that says who calls. */
export type Credentials = Pick<Api, 'auth' | 'headers' | 'query' | 'cookies'>;

const SECTIONS = { header: 'headers', query: 'query', cookie: 'cookies' } as const;

/** Writes security schemes as `toolc.yaml` has them. Their secrets are named, for the environment to give. */
export class AuthSettings {
  readonly #credentials = new Map<string, Credentials>();
  readonly #variables = new Map<string, FromEnv>();
  readonly #taken = new Set<string>();

  constructor(
    private readonly envPrefix: string,
    private readonly base: string | undefined,
  ) {}

  /** The variable that holds what `key` stands for. It is called `<API>_<wanted>`, or after `otherwise` if that is taken. */
  variable(key: string, wanted: string, otherwise = wanted): FromEnv {
    const { envPrefix } = this;
    const spell = (name: string) => {
      const words = snakeCase(name).toUpperCase().replace(/^X_/, '') || 'KEY';
      return words.startsWith(`${envPrefix}_`) ? words : `${envPrefix}_${words}`;
    };
    const variable = this.#variables.get(key) ?? {
      env: claimName(spell(this.#taken.has(spell(wanted)) ? otherwise : wanted), this.#taken),
    };
    this.#variables.set(key, variable);
    return variable;
  }

  /** The same object for the same schemes. */
  credentialsFor(requirement: Requirement): Credentials {
    const known = this.#credentials.get(nameOf(requirement));
    if (known) return known;
    const credentials: Credentials = {};
    const filled = new Set<string>();
    for (const scheme of sorted(requirement)) {
      if (filled.has(slotOf(scheme))) continue;
      filled.add(slotOf(scheme));
      if (scheme.kind === 'key' && (credentials.auth || scheme.in === 'cookie'))
        credentials[SECTIONS[scheme.in]] = { ...credentials[SECTIONS[scheme.in]], [scheme.name]: this.#keyOf(scheme) };
      else credentials.auth = this.#authOf(scheme);
    }
    this.#credentials.set(nameOf(requirement), credentials);
    return credentials;
  }

  /** The note that offers a connection, if the scheme has the flow for one. */
  offerOf(scheme: Scheme, asked: Iterable<string> = []): string | undefined {
    const { id, codeFlow } = scheme;
    const scopes = [...asked].sort();
    return (
      codeFlow &&
      connectionOffer(id, {
        authorizationUrl: this.#addressOf(scheme, codeFlow.authorizationUrl, 'AUTHORIZATION_URL'),
        tokenUrl: this.#addressOf(scheme, codeFlow.tokenUrl, 'TOKEN_URL'),
        ...this.#clientOf(scheme),
        ...(scopes.length > 0 && { scopes }),
      })
    );
  }

  #keyOf({ id, name }: Extract<Scheme, { kind: 'key' }>): FromEnv {
    return this.variable(`key ${id}`, 'API_KEY', /^(authorization|(x-)?api[-_]?key)$/i.test(name) ? id : name);
  }

  #authOf(scheme: Scheme): Auth {
    const env = (part: string) => this.#partOf(scheme, part);
    if (scheme.kind === 'key')
      return { type: 'apiKey', in: scheme.in as 'header', name: scheme.name, key: this.#keyOf(scheme) };
    if (scheme.kind === 'basic') return { type: 'basic', username: env('USERNAME'), password: env('PASSWORD') };
    if (scheme.kind !== 'oauth2') return { type: 'bearer', token: env('TOKEN') };
    return {
      type: 'oauth2',
      tokenUrl: this.#addressOf(scheme, scheme.tokenUrl, 'TOKEN_URL'),
      ...this.#clientOf(scheme),
    };
  }

  #partOf({ id }: Scheme, part: string): FromEnv {
    return this.variable(`${part} ${id}`, part, `${id}_${part}`);
  }

  #clientOf(scheme: Scheme) {
    return { clientId: this.#partOf(scheme, 'CLIENT_ID'), clientSecret: this.#partOf(scheme, 'CLIENT_SECRET') };
  }

  /** An address that the description leaves open is read from a variable. */
  #addressOf(scheme: Scheme, url: string, part: string): string | FromEnv {
    return !url.includes('{') && URL.canParse(url, this.base)
      ? new URL(url, this.base).href
      : this.#partOf(scheme, part);
  }
}
