import { isObject, valueAt } from '../../../base/json.js';
import { claimName, listOf } from '../../../base/words.js';
import type { Api, Auth, FromEnv } from '../../../catalog/config.js';
import { snakeCase } from '../../../importers/names.js';
import type { ApiNames } from './api-names.js';
import { connectionOffer } from './connection-offer.js';
import { attempt, type Documents } from './documents.js';
import type { Written } from './evidence.js';
import { readScheme, type Scheme, slotOf } from './schemes.js';
import { entriesIn, listIn } from './values.js';

/** The part of an API that says who calls. */
export type Credentials = Pick<Api, 'auth' | 'headers' | 'query' | 'cookies'>;

/** Schemes that must all be met, each with its scopes. */
type Requirement = Map<Scheme, string[]>;

export const SECTIONS = { header: 'headers', query: 'query', cookie: 'cookies' } as const;
/** Which scheme takes `auth`, and the Authorization header, where several are required together. */
const PRECEDENCE: Scheme['kind'][] = ['oauth2', 'bearer', 'basic', 'key', 'unusable'];

const usable = (requirement: Requirement): Scheme[] => [...requirement.keys()].filter((it) => it.kind !== 'unusable');
const nameOf = (requirement: Requirement): string =>
  usable(requirement)
    .map(({ id }) => id)
    .sort()
    .join(' ');

/** The lower, the sooner chosen. Equals keep the description's order. */
function costOf(requirement: Requirement): number {
  const has = (test: (scheme: Scheme) => unknown) => Number([...requirement.keys()].some(test));
  return (
    8 * has((it) => it.kind === 'unusable') +
    4 * has((it) => it.isDeprecated) +
    2 * has((it) => it.kind === 'key' && it.in === 'cookie') +
    has((it) => it.kind === 'basic')
  );
}

/** Turns security requirements into credentials. Their secrets are named, for the environment to give. */
export class Security {
  /** The API's own. It is chosen from the whole description, so that it does not depend on what is imported. */
  readonly main: Credentials;
  readonly #main: Requirement;
  readonly #schemes = new Map<string, Scheme>();
  readonly #credentials = new Map<string, Credentials>();
  readonly #variables = new Map<string, FromEnv>();
  readonly #taken = new Set<string>();
  /** Of the operations that are imported: the schemes that they name, each with the scopes that they ask of it. */
  readonly #named = new Map<Scheme, Set<string>>();
  /** Those that an operation's own note names. */
  readonly #lacking = new Set<Scheme>();
  /** The requirements that they use. */
  readonly #used = new Set<Requirement>();

  constructor(
    private readonly documents: Documents,
    operations: Written[],
    private readonly envPrefix: string,
    private readonly base: string | undefined,
    private readonly names: ApiNames,
  ) {
    const { root } = documents;
    for (const [id, written] of entriesIn(valueAt(root, ['components', 'securitySchemes']) ?? root.securityDefinitions))
      this.#schemes.set(
        id,
        readScheme(
          id,
          attempt(() => documents.follow(written), {}),
        ),
      );
    const tally = new Map<string, { requirement: Requirement; uses: number }>();
    for (const holder of [root, ...operations.map((it) => it.operation)]) {
      const alternatives = this.#read(holder.security).filter((it) => usable(it).length > 0);
      const lowest = Math.min(...alternatives.map(costOf));
      for (const [name, requirement] of new Map(
        alternatives.filter((it) => costOf(it) === lowest).map((it) => [nameOf(it), it]),
      ))
        tally.set(name, {
          requirement,
          uses: (tally.get(name)?.uses ?? 0) + (holder === root ? operations.length + 1 : 1),
        });
    }
    this.#main = [...tally.values()].sort((a, b) => b.uses - a.uses)[0]?.requirement ?? new Map();
    this.main = this.#credentialsFor(this.#main);
    // Names are given out now, so that two imports of different operations agree on them.
    for (const { requirement } of tally.values()) {
      this.#credentialsFor(requirement);
      if (requirement !== this.#main) this.#apiName(requirement);
    }
  }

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

  /** An operation's credentials, and a name for them if they are not the API's. Their scopes grow by the operation's. */
  of({ operation }: Written, notes: string[]): { credentials: Credentials; name?: string } {
    const written = operation.security ?? this.documents.root.security;
    const alternatives = this.#read(written).sort((a, b) => costOf(a) - costOf(b));
    // Of an operation's ways to use one scheme, the first is enough.
    for (const scheme of alternatives.flatMap((it) => [...it.keys()])) {
      const asked = alternatives.find((it) => it.has(scheme))?.get(scheme) ?? [];
      this.#named.set(scheme, new Set([...(this.#named.get(scheme) ?? []), ...asked]));
    }
    const stated = alternatives.filter((it) => it.size > 0);
    const isMet = (it: Requirement) => [...it.keys()].every((scheme) => this.#main.has(scheme));
    const chosen = stated.find(isMet) ?? stated[0];
    // Many descriptions forget to ask for a credential, so only one that says "none" is believed.
    if (!chosen && (!Array.isArray(operation.security) || this.#main.size === 0)) {
      this.#used.add(this.#main);
      return { credentials: this.main };
    }
    if (!chosen) return { credentials: {}, name: 'public' };

    const isMain = usable(chosen).length > 0 ? usable(chosen).every((it) => this.#main.has(it)) : this.#main.size === 0;
    const credentials = isMain ? this.main : this.#credentialsFor(chosen);
    this.#used.add(isMain ? this.#main : chosen);
    const { auth } = credentials;
    const scopes = [...chosen].flatMap(([scheme, own]) => (scheme.kind === 'oauth2' ? own : []));
    if (auth?.type === 'oauth2' && scopes.length > 0)
      auth.scopes = [...new Set([...(auth.scopes ?? []), ...scopes])].sort();
    for (const scheme of chosen.keys()) {
      if (scheme.kind !== 'unusable' || stated.length < alternatives.length) continue;
      this.#lacking.add(scheme);
      notes.push(
        `It needs ${scheme.id} (${scheme.demand}), which toolc cannot give. Send it through a proxy that can.`,
      );
    }
    return {
      credentials,
      name: isMain ? undefined : this.#apiName(chosen),
    };
  }

  /** Whether the description declares a key in that place. */
  declares(place: unknown, name: string): boolean {
    return [...this.#schemes.values()].some(
      (it) => slotOf(it) === `${place} ${name.toLowerCase()}` && it.kind === 'key',
    );
  }

  /** What a person must know of the credentials of the operations that were read. */
  get notes(): string[] {
    const notes = new Set<string>();
    for (const requirement of this.#used) {
      const { auth } = this.#credentialsFor(requirement);
      const [first, ...rest] = sorted(requirement);
      if (first?.kind === 'bearer' && first.needsPerson && auth?.type === 'bearer')
        notes.add(
          `${first.id} needs a person to sign in. Put the token in ${variableIn(auth.token)}; toolc does not renew it.`,
        );
      if (auth?.type === 'apiKey' && first && slotOf(first) === 'header authorization')
        notes.add(`${variableIn(auth.key)} is the whole Authorization header: include any prefix, such as "Bearer ".`);
      if (auth?.type === 'oauth2' && typeof auth.tokenUrl === 'string' && this.#isElsewhere(auth.tokenUrl))
        notes.add(`Tokens are fetched from ${auth.tokenUrl}, whatever the API's address.`);
      for (const scheme of rest.filter((it) => first && slotOf(it) === slotOf(first) && it.kind !== first.kind))
        notes.add(`${scheme.id} is not sent, as ${first?.id} fills the same header.`);
    }
    const used = new Set([...this.#used].flatMap(usable).concat([...this.#lacking]));
    // Many descriptions declare a scheme, and forget to ask for it.
    const candidates = [...(this.#named.size > 0 ? this.#named.keys() : this.#schemes.values())];
    const unused = candidates.filter((it) => !used.has(it));
    const names = unused.map((it) => (it.kind === 'unusable' ? `${it.id} (${it.demand})` : it.id));
    if (names.length > 0)
      notes.add(
        `These security schemes were not set up: ${listOf(names, 'and', 6)}. Change the API's "auth" to use one.`,
      );
    return [...notes, ...candidates.flatMap((it) => this.#offerOf(it) ?? [])];
  }

  #offerOf(scheme: Scheme): string | undefined {
    const { id, codeFlow } = scheme;
    const scopes = [...(this.#named.get(scheme) ?? [])].sort();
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

  #apiName(requirement: Requirement): string {
    return this.names.of(`security ${nameOf(requirement)}`, nameOf(requirement));
  }

  #isElsewhere(url: string): boolean {
    return this.base === undefined || new URL(url).origin !== new URL(this.base).origin;
  }

  #read(security: unknown): Requirement[] {
    const schemeOf = (id: string) => {
      // In OpenAPI 3.2 a name may be a reference instead.
      const known = this.#schemes.get(id) ?? this.#schemes.get(id.replace('#/components/securitySchemes/', ''));
      const scheme =
        known ??
        readScheme(
          id,
          attempt(() => this.documents.follow({ $ref: id }), {}),
        );
      if (!known) this.#schemes.set(id, scheme);
      return scheme;
    };
    return listIn(security)
      .filter(isObject)
      .map((it) => new Map(Object.entries(it).map(([id, scopes]) => [schemeOf(id), listIn(scopes).map(String)])));
  }

  #credentialsFor(requirement: Requirement): Credentials {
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

const variableIn = (setting: unknown): string => (setting as FromEnv).env;

function sorted(requirement: Requirement): Scheme[] {
  return usable(requirement).sort((a, b) => PRECEDENCE.indexOf(a.kind) - PRECEDENCE.indexOf(b.kind));
}
