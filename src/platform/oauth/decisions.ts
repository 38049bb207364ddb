// A request is decided once, by the first post to arrive at any replica. Later posts are told that decision.
import type { Interaction } from 'oidc-provider';
import { ExpiringRecords } from '../../store/expiring-records.js';
import { addGrant, credentialOfGrant, ownerOfGrants, revokeGrant } from '../../store/grants.js';
import type { Store } from '../../store/store.js';
import { visible } from '../people/html.js';
import type { Visit } from '../people/visit.js';
import { revokeReplacedGrants } from './earlier-grants.js';
import { CONSENT_S } from './provider.js';
import type { Question } from './question-page.js';

export interface Choice {
  /** Null for a denial. */
  scopes: string[] | null;
  keepsEarlier?: boolean;
  namesakesToEnd?: string[];
}

export interface Decision {
  account: string;
  /** Who decided, as `ownerOfGrants` has it. */
  owner: string;
  scopes: Choice['scopes'];
  grantId?: string;
}

const decisionsIn = (store: Store) => new ExpiringRecords<Decision>(store, 'ConsentDecision');

export const isSameChoice = (a: Choice, b: Choice): boolean => a.scopes?.join(' ') === b.scopes?.join(' ');

export async function findDecision(store: Store, { uid }: Interaction): Promise<Decision | undefined> {
  return (await decisionsIn(store).find(uid))?.content;
}

/** Gives the decision that stands, which is another post's if that came first. */
export async function decide(
  visit: Visit,
  interaction: Interaction,
  { applicant, person, earlier }: Question,
  { scopes, keepsEarlier, namesakesToEnd = [] }: Choice,
): Promise<Decision | undefined> {
  const { server, site, arrival } = visit;
  const { account, org, subject } = person;
  const decision = { account, owner: ownerOfGrants(account), scopes };
  const settle = (it: Decision) => decisionsIn(server.store).add(interaction.uid, it, CONSENT_S * 1000);
  if (!scopes) return (await settle(decision)) ? decision : findDecision(server.store, interaction);

  const replaced = keepsEarlier ? [] : earlier.own;
  const isSameClient = ({ clientId }: { clientId: string }) => clientId === applicant.clientId;
  const ticked = earlier.namesakes.filter(({ id }) => namesakesToEnd.includes(id));
  // Anyone can register an address. A new registration shows that the address is its own by coming back with the code.
  const endingNow = [...replaced.filter(isSameClient), ...ticked].map(({ id }) => id);
  // The code's use ends these too, in case this request fails before it has.
  const replaces = [...replaced, ...ticked].map(({ id }) => id);

  // The grant is stored first, so that whoever reads the decision finds it.
  const grantId = await addGrant(server.store, { ...applicant, accountId: account, replaces }, site, scopes);
  const credentialId = credentialOfGrant(grantId);
  if (!(await settle({ ...decision, grantId }))) {
    await revokeGrant(server.store, credentialId);
    return findDecision(server.store, interaction);
  }
  visit.record(
    'oauth',
    { org, subject, credentialId },
    `granted ${visible(applicant.application)}: ${scopes.join(' ')}`,
  );
  await revokeReplacedGrants(server, endingNow, credentialId, arrival.id);
  return { ...decision, grantId };
}
