import type { CallerToken } from '../../outbound/actor.js';
import { Secrets } from '../../outbound/secrets.js';
import { freshFor } from '../../outbound/tokens.js';
import { type ConnectionRow, findConnection } from '../../store/connections.js';
import { digest } from '../../store/expiring-records.js';
import { explainSecret } from '../internal-errors.js';
import type { RuntimeParts } from '../parts.js';
import { type Holder, holderOf } from './links.js';
import type { Issued, Vendor } from './vendor.js';

/** What a connection's row holds, sealed. */
export interface Grant {
  accessToken: string;
  refreshToken?: string;
  /** When it is time to refresh, and when the access token stops working. */
  staleAt?: number;
  expiresAt?: number;
  /** Those that the person was asked for. */
  scopes: string[];
  /** The account of the person who connected. */
  madeBy: string;
}

export interface Connection extends CallerToken {
  row: ConnectionRow;
  grant: Grant;
}

export const idOf = (vendor: Vendor, holder: Holder): string =>
  digest(`${holderOf(vendor.auth, holder)} ${vendor.name}`);

/** `askedAt` is when the request was sent, since a token's life began no earlier. */
export function grantOf(issued: Issued, askedAt: number, earlier: Omit<Grant, 'accessToken'>): Grant {
  const { accessToken, refreshToken = earlier.refreshToken, lifetimeMs } = issued;
  const times = lifetimeMs && {
    staleAt: askedAt + freshFor(lifetimeMs),
    expiresAt: askedAt + lifetimeMs,
  };
  return { accessToken, refreshToken, ...times, scopes: earlier.scopes, madeBy: earlier.madeBy };
}

/** Reads and seals connections. Each opens only in its own row, and for the addresses and the client that it was made for. */
export class Vault {
  constructor(private readonly parts: Pick<RuntimeParts, 'store' | 'findPerson'>) {}

  /** Nothing if there is none that can be used. `known` spares decrypting one that has not changed. */
  async find(vendor: Vendor, id: string, known?: Connection): Promise<Connection | undefined> {
    const row = await findConnection(this.parts.store, id);
    if (!row) return undefined;
    const isKnown = known?.row.version === row.version;
    const grant = isKnown ? known.grant : await this.open<Grant>(vendor, id, row.sealed);
    if (!grant || vendor.auth.scopes?.some((scope) => !grant.scopes.includes(scope))) return undefined;
    if (!(await this.parts.findPerson(grant.madeBy))) return undefined;
    if (isKnown) return { ...known, row };
    const secrets = new Secrets();
    secrets.note(grant.refreshToken ?? '');
    return { row, grant, secrets, value: secrets.note(grant.accessToken) };
  }

  seal(vendor: Vendor, id: string, value: unknown): Promise<string> {
    return this.parts.store.secret.seal(value, contextOf(vendor, id)).catch(explainSecret);
  }

  /** Nothing if it was sealed for something else, or with a secret that the store has given up. */
  async open<Value>(vendor: Vendor, id: string, sealed: string): Promise<Value | undefined> {
    const { secret } = this.parts.store;
    const context = contextOf(vendor, id);
    try {
      return (await secret.open(sealed, context)) as Value;
    } catch {
      // If it is this server that has the wrong secret, connecting again would not help.
      await secret.check().catch(explainSecret);
      return undefined;
    }
  }
}

const contextOf = (vendor: Vendor, id: string): string => `connection ${id} ${vendor.basis}`;
