import { Failure } from '../../base/failures.js';
import { CONNECT_PATH } from '../../runtime/connections/links.js';
import { connectionsOf } from '../people/account/connections.js';
import { currentPerson, signedIn } from '../people/sign-in.js';
import type { Visit } from '../people/visit.js';
import { stateOf } from './state.js';
import { showConnectFailure } from './view.js';

const ANSWER_COOKIE = 'toolc_connect';
const ANSWER_SECONDS = 600;

/** Each API has its own, so that one vendor cannot pass another's code off as its own (RFC 9700, 4.4.2.2). */
export const callbackPath = (api: string): string => `${CONNECT_PATH}/${api}/callback`;

/** Where the vendor sends the person back to: OAuth's redirect URI. */
export async function callbackPage(visit: Visit, api: string, query: Record<string, string>): Promise<Response> {
  const keep = (value: string, seconds: number) => visit.setCookie(ANSWER_COOKIE, value, seconds, CONNECT_PATH);
  // Signing in ends at this page without its query, so the browser holds on to the vendor's answer meanwhile.
  if (query.state && !(await currentPerson(visit))) {
    const { state, code = '', error = '' } = query;
    keep(String(new URLSearchParams({ state, code, error })), ANSWER_SECONDS);
    return visit.redirect(visit.url);
  }
  const person = await signedIn(visit, 'Sign in again to finish connecting your account.');
  if (person instanceof Response) return person;
  const kept = visit.cookie(ANSWER_COOKIE);
  if (kept) keep('', 0);
  const { state = '', code, error } = query.state ? query : Object.fromEntries(new URLSearchParams(kept));

  const { link } = await stateOf(visit, person, api);
  try {
    const answer = { state, code: error ? undefined : code, browser: visit.formToken };
    await (await connectionsOf(visit)).finish(api, answer, person);
  } catch (failure) {
    if (!(failure instanceof Failure)) throw failure;
    const caller = { org: person.org, subject: person.subject };
    visit.server.observer.refused({ requestId: visit.arrival.id, route: 'connect', caller }, failure);
    return showConnectFailure(visit, await stateOf(visit, person, api), failure, error);
  }
  visit.record('connect', { org: person.org, subject: person.subject }, `connected ${api}`);
  return visit.again('connected', '', link);
}
