import { html } from 'hono/html';
import { Failure } from '../../base/failures.js';
import { clockOf } from '../../store/clock.js';
import { ExpiringRecords } from '../../store/expiring-records.js';
import { canonicalEmail, findUser } from '../../store/users.js';
import { checkPassword } from './attempts.js';
import { DEVELOPER, findPerson, type Person, toPerson } from './person.js';
import { newSecret, type Visit } from './visit.js';

const SESSION_COOKIE = 'toolc_session';
const SESSION_MS = 12 * 3_600_000;
const WRONG = new Failure('unauthorized', 'That email address and password do not match.');

interface Session {
  account: string;
  /** When, and on which page, the password was entered. */
  at: number;
  path: string;
}

const sessionsOf = ({ server }: Visit) => new ExpiringRecords<Session>(server.store, 'Session');

async function sessionOf(visit: Visit): Promise<Session | undefined> {
  const name = visit.cookie(SESSION_COOKIE);
  return name ? (await sessionsOf(visit).find(name))?.content : undefined;
}

/** The person at this browser. With `since`, one of toolc's users must have entered their password on this page after that. */
export async function currentPerson(visit: Visit, since?: number): Promise<Person | undefined> {
  const { server, arrival } = visit;
  const claims = await server.options.authenticatePerson?.(...arrival.native);
  if (claims) return toPerson(server, claims);
  const session = await sessionOf(visit);
  // The developer has no password to enter.
  const isFresh =
    since === undefined || session?.account === DEVELOPER || (session?.path === arrival.path && session.at >= since);
  return session && isFresh ? findPerson(server, session.account) : undefined;
}

export async function startSession(visit: Visit, account: string): Promise<void> {
  const name = newSecret();
  await endSession(visit);
  const session = { account, at: clockOf(visit.server.store).now(), path: visit.arrival.path };
  await sessionsOf(visit).put(name, session, SESSION_MS, account);
  visit.setCookie(SESSION_COOKIE, name, SESSION_MS / 1000);
}

async function endSession(visit: Visit): Promise<void> {
  const name = visit.cookie(SESSION_COOKIE);
  if (name) await sessionsOf(visit).delete(name);
}

/** Gives the person at this browser, or else the answer: a step of signing in, which ends back at this page. */
export async function signedIn(visit: Visit, purpose: string, since?: number): Promise<Person | Response> {
  const form = await visit.posted();
  const { options, catalog } = visit.server;
  if (form?.has('sign_out')) {
    await endSession(visit);
    return visit.redirect(visit.url);
  }
  if (form?.has('password') && !options.authenticatePerson) return tryPassword(visit, form, purpose);

  const person = await currentPerson(visit, since);
  if (person) return person;
  if (!options.authenticatePerson) return showSignIn(visit, purpose);
  if (!options.signInUrl)
    return visit.tell(401, 'Sign in first', `Sign in to ${catalog.name} in another tab, and then reload this page.`);
  const url = new URL(options.signInUrl, visit.site);
  url.searchParams.set('return_to', visit.url);
  return visit.redirect(url.href);
}

/** A button for a form of a page that `signedIn` guards. A team's own login is not toolc's to end. */
export function switchAccount({ server }: Visit) {
  return (
    !server.options.authenticatePerson &&
    html`<button class="link" name="sign_out" value="true">Use another account</button>`
  );
}

async function tryPassword(visit: Visit, form: URLSearchParams, purpose: string): Promise<Response> {
  const { server, arrival } = visit;
  const email = canonicalEmail(form.get('email') ?? '').slice(0, 320);
  const user = await findUser(server.store, 'email', email);
  const caller = user && { org: user.org, subject: user.id };
  const attempt = { email, password: form.get('password') ?? '', user, account: (await sessionOf(visit))?.account };
  if ((await checkPassword(visit, attempt)) && user) {
    await startSession(visit, user.id);
    visit.record('sign-in', caller);
    return visit.redirect(visit.url);
  }
  server.observer.refused({ requestId: arrival.id, route: 'sign-in', caller }, WRONG);
  return showSignIn(visit, purpose, email);
}

function showSignIn(visit: Visit, purpose: string, wrongEmail?: string): Promise<Response> {
  const isRetry = wrongEmail !== undefined;
  const fields = html`
    <label class="field">Email address
      <input name="email" type="email" value="${wrongEmail}" autocomplete="username" autocapitalize="none" required ${!isRetry && 'autofocus'}>
    </label>
    <label class="field">Password
      <input name="password" type="password" autocomplete="current-password" required ${isRetry && 'autofocus'}>
    </label>
    <div class="actions"><button class="main">Sign in</button></div>`;
  const error = isRetry && html`<p class="error" role="alert">${WRONG.message}</p>`;
  return visit.show(
    isRetry ? 401 : 200,
    'Sign in',
    html`<h1>Sign in</h1><p class="soft">${purpose}</p>${error}${visit.form(fields)}`,
  );
}
