import { html } from 'hono/html';
import { canonicalEmail } from '../../base/email.js';
import { Failure } from '../../base/failures.js';
import { newSecret } from '../../base/ids.js';
import { ExpiringRecords } from '../../store/expiring-records.js';
import { findUser } from '../../store/users.js';
import { checkPassword } from './attempts.js';
import type { Html } from './html.js';
import { NOTICES } from './notices.js';
import { findPerson, type Person, toPerson } from './person.js';
import type { Visit } from './visit.js';

const SESSION_COOKIE = 'toolc_session';
const SESSION_MS = 12 * 3_600_000;
const WRONG = new Failure('unauthorized', NOTICES.wrong_password.text);

interface Session {
  account: string;
}

const sessionsOf = ({ server }: Visit) => new ExpiringRecords<Session>(server.store, 'Session');

async function sessionOf(visit: Visit): Promise<Session | undefined> {
  const name = visit.cookie(SESSION_COOKIE);
  return name ? (await sessionsOf(visit).find(name))?.content : undefined;
}

/** The person at this browser. */
export async function currentPerson(visit: Visit): Promise<Person | undefined> {
  const { server, arrival } = visit;
  const claims = await server.options.authenticatePerson?.(...arrival.native);
  if (claims) return toPerson(server, claims);
  const session = await sessionOf(visit);
  return session && findPerson(server, session.account);
}

export async function startSession(visit: Visit, account: string): Promise<void> {
  const name = newSecret();
  await endSession(visit);
  await sessionsOf(visit).put(name, { account }, SESSION_MS, account);
  visit.setCookie(SESSION_COOKIE, name, SESSION_MS / 1000);
}

async function endSession(visit: Visit): Promise<void> {
  const name = visit.cookie(SESSION_COOKIE);
  if (name) await sessionsOf(visit).delete(name);
}

/** Who a form is for. An application may rename a person, or list their scopes anew, while a page is open. */
const identityOf = ({ org, subject }: Person) => JSON.stringify([org, subject]);

/**
 * Gives the person at this browser, or else the answer: a step of signing in, which ends back at this page. A post
 * gets past it only if its form was shown to that same person.
 */
export async function signedIn(visit: Visit, purpose: Html | string): Promise<Person | Response> {
  const form = await visit.posted();
  const { options, catalog } = visit.server;
  if (form?.has('password') && !options.authenticatePerson) return signIn(visit, form);

  const person = await currentPerson(visit);
  if (form && person && !visit.wasShownFor(form, identityOf(person))) return visit.again('other_account');
  if (form?.has('sign_out')) {
    await endSession(visit);
    return visit.again('signed_out');
  }
  if (person) {
    visit.shownFor = identityOf(person);
    return person;
  }
  if (!options.authenticatePerson) return form ? visit.again('session_ended') : showSignIn(visit, purpose);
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
    html`<button class="link" name="sign_out" value="true" formnovalidate>Use another account</button>`
  );
}

/** What a right password gives a browser: a session, or a pass for one approval. */
export interface Admission {
  start(account: string): Promise<void>;
  end(): Promise<void>;
}

/** Admits and gives the person whose address and password a form of `passwordFields` holds, or else the answer. */
export async function personByPassword(
  visit: Visit,
  form: URLSearchParams,
  admission: Admission,
): Promise<Person | Response> {
  const { server, arrival } = visit;
  const typed = (form.get('email') ?? '').trim().slice(0, 320);
  const email = canonicalEmail(typed);
  const user = await findUser(server.store, 'email', typed);
  const attempt = { email, password: form.get('password') ?? '', user, account: (await sessionOf(visit))?.account };
  const person = (await checkPassword(visit, attempt)) && user && (await findPerson(server, user.id));
  if (person) {
    await admission.start(person.account);
    // A change of password while this one was being checked has ended only the admissions that there were by then.
    if ((await findUser(server.store, 'id', person.account))?.password_hash === user?.password_hash) {
      visit.record('sign-in', { org: person.org, subject: person.subject });
      return person;
    }
    await admission.end();
  }
  const caller = user && { org: user.org, subject: user.id };
  server.observer.refused({ requestId: arrival.id, route: 'sign-in', caller }, WRONG);
  return visit.again('wrong_password', typed.slice(0, 200));
}

/** The address is not `type="email"`, with which browsers refuse an accent before the @, and respell one after it. */
function passwordFields({ notice }: Visit, known = ''): Html {
  const email = notice?.name === 'wrong_password' ? notice.typed : known;
  return html`
    <label class="field">Email address
      <input name="email" inputmode="email" value="${email}" autocomplete="username" autocapitalize="none" autocorrect="off" spellcheck="false" required ${!email && 'autofocus'}>
    </label>
    <label class="field">Password
      <input name="password" type="password" autocomplete="current-password" required ${email && 'autofocus'}>
    </label>`;
}

async function signIn(visit: Visit, form: URLSearchParams): Promise<Response> {
  const person = await personByPassword(visit, form, {
    start: (account) => startSession(visit, account),
    end: () => endSession(visit),
  });
  return person instanceof Response ? person : visit.redirect(visit.url);
}

/** `kept` are hidden fields that the form sends along, and `alert` stands above the page. */
export function showSignIn(
  visit: Visit,
  purpose: Html | string,
  { email, kept, alert }: { email?: string; kept?: Html[]; alert?: Html | false } = {},
): Promise<Response> {
  const form = visit.form(
    html`${kept}${passwordFields(visit, email)}<div class="actions"><button class="main">Sign in</button></div>`,
  );
  return visit.show(200, 'Sign in', html`${alert}<h1>Sign in</h1><p class="soft">${purpose}</p>${form}`);
}

/** Under `toolc dev`, the sign-in page says how the developer gets in, in place of its `purpose`. */
export function unlessDeveloping({ server }: Visit, purpose: string): string {
  return server.mode.isDev ? 'Open the link that "toolc dev" printed, or sign in as one of the users.' : purpose;
}
