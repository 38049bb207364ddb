// Which of a person's grants a new one replaces. An application chooses its own name, so a name alone ends none.
import ipaddr from 'ipaddr.js';
import { type Grant, listGrants, revokeGrant, UNNAMED_APPLICATION } from '../../store/grants.js';
import type { Store } from '../../store/store.js';
import type { PageServer } from '../people/visit.js';

/** The application that asks. */
export type RequestingClient = Pick<Grant, 'clientId' | 'application'> & { redirectUri: string };

export interface EarlierGrants {
  /** Those of the same client, or of a registration of its name that returned to the same web address. */
  own: Grant[];
  /** Those of its name that returned to the person's computer too, where any program can take an address. */
  namesakes: Grant[];
  /** Those of its name that returned somewhere else. */
  strangers: Grant[];
}

export async function earlierGrants(
  store: Store,
  account: string,
  applicant: RequestingClient,
): Promise<EarlierGrants> {
  const earlier: EarlierGrants = { own: [], namesakes: [], strangers: [] };
  for (const grant of await listGrants(store, { account, withPending: true })) {
    const kinship = kinshipOf(grant, applicant);
    // A code that is still out must not bring back what a later choice has replaced.
    if (kinship === 'own' || (kinship && !grant.isPending)) earlier[kinship].push(grant);
  }
  return earlier;
}

function kinshipOf(
  grant: Grant,
  { clientId, application, redirectUri }: RequestingClient,
): keyof EarlierGrants | undefined {
  if (grant.clientId === clientId) return 'own';
  if (grant.application !== application || application === UNNAMED_APPLICATION) return undefined;
  if (!isOnDevice(redirectUri)) return grant.redirectUri === redirectUri ? 'own' : 'strangers';
  return !grant.redirectUri || isOnDevice(grant.redirectUri) ? 'namesakes' : 'strangers';
}

/** Whether a program on the person's own device receives what is sent there. */
export function isOnDevice(redirectUri: string): boolean {
  const { protocol, hostname } = new URL(redirectUri);
  const address = hostname.replace(/^\[|\]$/g, '');
  if (protocol !== 'https:' || /(^|\.)localhost\.?$/.test(hostname)) return true;
  return ipaddr.isValid(address) && ipaddr.process(address).range() === 'loopback';
}

/** Ends the grants that the grant `by` replaces, and tells the audit. */
export async function revokeReplacedGrants(
  { store, observer }: PageServer,
  ids: string[],
  by: string,
  requestId: string,
): Promise<void> {
  for (const id of ids) {
    const ended = await revokeGrant(store, id);
    const caller = ended && { org: ended.org, subject: ended.subject, credentialId: ended.id };
    if (caller) observer.changed({ requestId, route: 'oauth', caller, tool: `grant replaced by ${by}` }, 0);
  }
}
