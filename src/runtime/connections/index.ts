import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../base/failures.js';
import { newSecret } from '../../base/ids.js';
import { CONNECT_SCOPE } from '../../catalog/scopes.js';
import { addressOf } from '../../outbound/service.js';
import { deleteConnection, putConnection } from '../../store/connections.js';
import { ExpiringRecords, trimRecordsOf } from '../../store/expiring-records.js';
import type { RuntimeParts } from '../parts.js';
import { Actors } from './actors.js';
import { connectLink, type Holder, holderOf } from './links.js';
import { ConnectionTokens } from './tokens.js';
import { grantOf, idOf, Vault } from './vault.js';
import { Vendor } from './vendor.js';

const ATTEMPT_MS = 15 * 60_000;
const MAX_ATTEMPTS = 20;
const POLL_MS = 100;
const MAX_POLLS = 300;

/** Someone who is signed in. */
export interface Connector extends Holder {
  account: string;
  scopes: readonly string[];
}

/** An API that takes a connection, as one person finds it. */
export interface ConnectionState {
  api: string;
  per: 'person' | 'organization';
  origin: string;
  scopes: string[];
  /** Missing if it is not connected. */
  connectedAt?: number;
  mayChange: boolean;
  /** The path of the page at which they connect it. */
  link: string;
}

/** A visit to a vendor that has not come back yet. */
interface Attempt {
  redirectUri: string;
  scopes: string[];
  /** PKCE's, sealed for the person who set out. */
  verifier: string;
}

interface Callback {
  state: string;
  /** Missing if the person said no. */
  code: string | undefined;
  browser: string;
}

const NO_API = new Failure('not_found', 'There is no such service to connect.');
const NO_ATTEMPT = new Failure(
  'bad_request',
  'This attempt to connect has expired, has been used, or was started by someone else. Open the link again.',
);

const nameOf = (api: string, browser: string, state: string): string => JSON.stringify([api, browser, state]);
const attemptsOf = ({ org, subject }: Holder): string => JSON.stringify(['connecting', org, subject]);
const mayChange = ({ auth }: Vendor, { scopes }: Connector): boolean =>
  auth.per !== 'organization' || scopes.includes(CONNECT_SCOPE);

/** People's and organizations' accounts at the project's APIs. What a page is to tell its visitor is thrown as a `Failure`. */
export class Connections {
  readonly actors: Actors;
  readonly #vendors = new Map<string, Vendor>();
  readonly #vault: Vault;
  readonly #tokens: ConnectionTokens;
  readonly #attempts: ExpiringRecords<Attempt>;

  constructor(private readonly parts: RuntimeParts) {
    for (const [name, api] of Object.entries(parts.catalog.apis ?? {}))
      if (api.auth?.type === 'connection') this.#vendors.set(name, new Vendor(name, api, api.auth));
    this.#vault = new Vault(parts);
    this.#tokens = new ConnectionTokens(parts, this.#vault);
    this.#attempts = new ExpiringRecords(parts.store, 'ConnectionAttempt');
    this.actors = new Actors(parts, this.#vendors, this.#tokens);
  }

  /** Why `person` cannot use a link, which ends in `holder`. */
  refuseLink(api: string, holder: string | undefined, person: Connector): Failure | undefined {
    const vendor = this.#changeable(api, person);
    if (vendor instanceof Failure) return vendor;
    if (holder === holderOf(vendor.auth, person)) return undefined;
    return new Failure(
      'forbidden',
      'This link was made for someone else. Sign in as the person whose assistant gave it.',
    );
  }

  /** Gives the address at the vendor to send the person to. `browser` is a secret of the browser that must come back. */
  async begin(api: string, person: Connector, redirectUri: string, browser: string): Promise<URL> {
    const vendor = this.#toChange(api, person);
    const [state, verifier, owner] = [newSecret(), newSecret(), attemptsOf(person)];
    const url = vendor.authorizationUrl(redirectUri, state, verifier);
    const sealed = await this.#vault.seal(vendor, owner, verifier);
    const attempt = { redirectUri, scopes: vendor.auth.scopes ?? [], verifier: sealed };
    await this.#attempts.put(nameOf(api, browser, state), attempt, ATTEMPT_MS, owner);
    await trimRecordsOf(this.parts.store, owner, MAX_ATTEMPTS);
    return url;
  }

  /** Takes what the vendor sent the person back with. It works once, and only for who began. */
  async finish(api: string, { state, code, browser }: Callback, person: Connector): Promise<void> {
    const vendor = this.#toChange(api, person);
    const name = nameOf(api, browser, state);
    const attempt = (await this.#attempts.find(name))?.content;
    const verifier = attempt && (await this.#vault.open<string>(vendor, attemptsOf(person), attempt.verifier));
    if (!attempt || !verifier) throw NO_ATTEMPT;
    if (!(await this.#attempts.mark(name))) {
      // A double click comes back twice, and the browser shows the second answer, which must know how the first ended.
      for (let polls = 0; polls < MAX_POLLS && (await this.#attempts.find(name)); polls++) await sleep(POLL_MS);
      throw NO_ATTEMPT;
    }
    try {
      if (!code) throw new Failure('forbidden', `Access to ${api} was not given, so nothing was connected.`);
      await this.#redeem(vendor, person, code, { ...attempt, verifier });
    } finally {
      await this.#attempts.delete(name);
    }
  }

  /** Every API that takes a connection, but for those whose variables are not set. */
  async list(person: Connector): Promise<ConnectionState[]> {
    const stateOf = async (vendor: Vendor): Promise<ConnectionState> => {
      const { name, api, auth } = vendor;
      return {
        api: name,
        per: auth.per ?? 'person',
        origin: addressOf(api.baseUrl ?? '').origin,
        scopes: auth.scopes ?? [],
        connectedAt: (await this.#vault.find(vendor, idOf(vendor, person)))?.row.created_at,
        mayChange: mayChange(vendor, person),
        link: connectLink(name, auth, person),
      };
    };
    const unlessUnset = (error: unknown) => (error instanceof Failure ? [] : Promise.reject(error));
    return (await Promise.all([...this.#vendors.values()].map((it) => stateOf(it).catch(unlessUnset)))).flat();
  }

  async end(api: string, person: Connector): Promise<void> {
    const id = idOf(this.#toChange(api, person), person);
    await deleteConnection(this.parts.store, id);
    this.#tokens.forget(id);
  }

  settle(): Promise<void> {
    return this.#tokens.settle();
  }

  async #redeem(
    vendor: Vendor,
    person: Connector,
    code: string,
    { redirectUri, verifier, scopes }: Attempt,
  ): Promise<void> {
    const askedAt = Date.now();
    const grant = { grant_type: 'authorization_code', code, redirect_uri: redirectUri, code_verifier: verifier };
    const answer = await vendor.ask(grant);
    if ('error' in answer)
      throw new Failure('upstream_error', `${vendor.name} refused to connect (${answer.error}). Open the link again.`);
    const id = idOf(vendor, person);
    const sealed = await this.#vault.seal(vendor, id, grantOf(answer, askedAt, { scopes, madeBy: person.account }));
    await putConnection(this.parts.store, id, sealed, person.account);
    this.#tokens.forget(id);
  }

  #changeable(api: string, person: Connector): Vendor | Failure {
    const vendor = this.#vendors.get(api);
    if (!vendor || mayChange(vendor, person)) return vendor ?? NO_API;
    return new Failure(
      'forbidden',
      `${api} is connected for the whole organization, which takes the scope ${CONNECT_SCOPE}.`,
    );
  }

  #toChange(api: string, person: Connector): Vendor {
    const vendor = this.#changeable(api, person);
    if (vendor instanceof Failure) throw vendor;
    return vendor;
  }
}
