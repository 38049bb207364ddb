import { isObject, valueAt } from '../../../base/json.js';
import { listOf } from '../../../base/words.js';
import type { FromEnv } from '../../../catalog/config.js';
import type { ApiNames } from './api-names.js';
import { AuthSettings, type Credentials } from './auth-settings.js';
import { attempt, type Documents } from './documents.js';
import type { Written } from './evidence.js';
import { costOf, nameOf, type Requirement, sorted, usable } from './requirements.js';
import { readScheme, type Scheme, slotOf } from './schemes.js';
import { entriesIn, listIn } from './values.js';

/** Chooses among a description's security requirements, for the API and for each operation. */
export class Security {
  /** The API's own. It is chosen from the whole description, so that it does not depend on what is imported. */
  readonly main: Credentials;
  readonly settings: AuthSettings;
  readonly #main: Requirement;
  readonly #schemes = new Map<string, Scheme>();
  /** Of the operations that are imported: the schemes that they name, each with the scopes that they ask of it. */
  readonly #named = new Map<Scheme, Set<string>>();
  /** Those that an operation's own note names. */
  readonly #lacking = new Set<Scheme>();
  /** The requirements that they use. */
  readonly #used = new Set<Requirement>();

  constructor(
    private readonly documents: Documents,
    operations: Written[],
    envPrefix: string,
    private readonly base: string | undefined,
    private readonly names: ApiNames,
  ) {
    this.settings = new AuthSettings(envPrefix, base);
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
    this.main = this.settings.credentialsFor(this.#main);
    // Names are given out now, so that two imports of different operations agree on them.
    for (const { requirement } of tally.values()) {
      this.settings.credentialsFor(requirement);
      if (requirement !== this.#main) this.#apiName(requirement);
    }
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
    const credentials = isMain ? this.main : this.settings.credentialsFor(chosen);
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
      const { auth } = this.settings.credentialsFor(requirement);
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
    return [...notes, ...candidates.flatMap((it) => this.settings.offerOf(it, this.#named.get(it)) ?? [])];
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
}

const variableIn = (setting: unknown): string => (setting as FromEnv).env;
