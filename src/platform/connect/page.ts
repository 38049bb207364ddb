import { connectionsOf, endConnection } from '../people/account/connections.js';
import { signedIn } from '../people/sign-in.js';
import type { Visit } from '../people/visit.js';
import { callbackPath } from './callback.js';
import { stateOf } from './state.js';
import { showConnection, showRefusal } from './view.js';

const ATTEMPTS_A_MINUTE = 30;

/** The page behind `connect_url`. Opening it changes nothing: only its form leads on to the vendor. */
export async function connectPage(visit: Visit, api: string, holder: string): Promise<Response> {
  const person = await signedIn(visit, 'Sign in to connect an account at another service.');
  if (person instanceof Response) return person;
  const connections = await connectionsOf(visit);
  const refusal = connections.refuseLink(api, holder, person);
  if (refusal) return showRefusal(visit, person, refusal);

  const form = await visit.posted();
  if (form?.has('end_connection')) return endConnection(visit, person, api);
  if (!form?.has('connect')) return showConnection(visit, person, await stateOf(visit, person, api));
  await visit.throttle({ [`connecting by ${JSON.stringify([person.org, person.subject])}`]: ATTEMPTS_A_MINUTE });
  const vendor = await connections.begin(api, person, visit.site + callbackPath(api), visit.formToken);
  return visit.redirect(vendor.href);
}
