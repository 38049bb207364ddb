import { asFailure, Failure } from '../../base/failures.js';
import type { Api } from '../../catalog/config.js';
import { CONNECT_SCOPE } from '../../catalog/scopes.js';
import { Actor, type CallerToken, isToken } from '../../outbound/actor.js';
import { notSetUp } from '../../outbound/failures.js';
import { Secrets } from '../../outbound/secrets.js';
import { StoreUnavailable } from '../../store/store.js';
import { type Call, linkText } from '../call.js';
import type { Caller } from '../caller.js';
import { failureFromError } from '../internal-errors.js';
import type { RuntimeParts } from '../parts.js';
import { connectLink } from './links.js';
import type { ConnectionTokens } from './tokens.js';
import { type Connection, idOf } from './vault.js';
import type { Vendor } from './vendor.js';

export type Asking = Pick<Call, 'caller' | 'via' | 'requestId'>;

/** Gives each call the tokens of its own caller. */
export class Actors {
  readonly #names: Map<Api, string>;
  /** A credential's calls are handed the same caller, so this spares them two hashes each. */
  readonly #ids = new WeakMap<Caller, Map<Vendor, string>>();

  constructor(
    private readonly parts: Pick<RuntimeParts, 'catalog' | 'log' | 'options'>,
    private readonly vendors: ReadonlyMap<string, Vendor>,
    private readonly tokens: ConnectionTokens,
  ) {
    this.#names = new Map(Object.entries(parts.catalog.apis ?? {}).map(([name, api]) => [api, name]));
  }

  of(call: Asking): Actor {
    const { caller } = call;
    const nameOf = (api: Api) => this.#names.get(api) as string;
    const vendorOf = (api: Api) => this.vendors.get(nameOf(api)) as Vendor;
    return new Actor(JSON.stringify([caller.org, caller.subject]), {
      tokenFor: (api) => {
        const vendor = vendorOf(api);
        if (!vendor) return this.#fromApplication(call, nameOf(api));
        return this.#required(call, vendor, this.tokens.get(vendor, this.#idOf(vendor, caller)));
      },
      renew: (api, refused) =>
        this.#required(call, vendorOf(api), this.tokens.renew(vendorOf(api), refused as Connection)),
      refusal: (api) => connectRequired(call, vendorOf(api)),
    });
  }

  /** The failure that a call would meet for want of a token. */
  async refuse(call: Asking, api: Api): Promise<Failure | undefined> {
    try {
      await this.of(call).token(api);
      return undefined;
    } catch (error) {
      return failureFromError(error, call.requestId, this.parts.log);
    }
  }

  #idOf(vendor: Vendor, caller: Caller): string {
    if (!caller.isPerson && vendor.auth.per !== 'organization') throw noPerson(vendor.name);
    const ids = this.#ids.get(caller) ?? new Map<Vendor, string>();
    if (!ids.has(vendor)) this.#ids.set(caller, ids.set(vendor, idOf(vendor, caller)));
    return ids.get(vendor) as string;
  }

  async #required(call: Asking, vendor: Vendor, finding: Promise<Connection | undefined>): Promise<Connection> {
    const found = await finding.catch((error) => {
      throw error instanceof StoreUnavailable ? failureFromError(error, call.requestId, this.parts.log) : error;
    });
    if (found) return found;
    throw connectRequired(call, vendor);
  }

  async #fromApplication({ caller, requestId }: Asking, api: string): Promise<CallerToken> {
    const { options, log } = this.parts;
    if (!options.credentialFor) throw notSetUp(`the API ${api} needs the server option credentialFor`);
    let value: unknown;
    try {
      value = await options.credentialFor({ caller, api });
    } catch (error) {
      const failure = asFailure(error);
      if (failure) throw failure;
      log.error('credentialFor failed', { request_id: requestId, api, error });
      throw new Failure('upstream_error', `No token could be had for ${api}.`);
    }
    if (value == null) throw new Failure('forbidden', `This caller has no credential for ${api}.`);
    if (!isToken(value)) throw notSetUp('credentialFor must give a token alone, as text without spaces, or null');
    const secrets = new Secrets();
    return { value: secrets.note(value), secrets };
  }
}

function noPerson(api: string): Failure {
  return new Failure(
    'forbidden',
    `This tool calls ${api} as a person, and the credential stands for none. Sign in, or use a key that was made with --user.`,
  );
}

function connectRequired({ caller, via }: Asking, { name, auth }: Vendor): Failure {
  const connectUrl = (via?.site ?? '') + connectLink(name, auth, caller);
  const where = linkText(connectUrl, via);
  const message =
    auth.per === 'organization'
      ? `The organization must connect its ${name} account. Ask someone who holds ${CONNECT_SCOPE} to open ${where} and connect it, then repeat the call.`
      : `The user must connect their ${name} account. Ask them to open ${where} and connect it, then repeat the call.`;
  return new Failure('connect_required', message, { connectUrl });
}
