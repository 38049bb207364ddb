import { html } from 'hono/html';
import { Failure } from '../../../base/failures.js';
import { hasConnections } from '../../../catalog/api.js';
import { hashPassword, isValidPassword, MIN_PASSWORD_LENGTH } from '../../../store/passwords.js';
import { signOutEverywhere } from '../../../store/sign-out.js';
import { findUser, replacePassword, type User } from '../../../store/users.js';
import { checkPassword, rememberPlace } from '../attempts.js';
import type { Html } from '../html.js';
import { NOTICES, type NoticeName } from '../notices.js';
import { ACCOUNT_PATH } from '../paths.js';
import type { Person } from '../person.js';
import { signedIn, startSession } from '../sign-in.js';
import type { Visit } from '../visit.js';

const WRONG = new Failure('unauthorized', NOTICES.wrong_current_password.text);
const FIELD_OF: Partial<Record<NoticeName, string>> = {
  wrong_current_password: 'current_password',
  unfit_password: 'new_password',
  passwords_differ: 'repeated_password',
};

/** Nothing for someone whose password toolc does not keep. */
export async function userOf({ server }: Visit, { account }: Person): Promise<User | undefined> {
  return server.options.authenticatePerson ? undefined : findUser(server.store, 'id', account);
}

export async function passwordPage(visit: Visit): Promise<Response> {
  const person = await signedIn(visit, 'Sign in to change your password.');
  if (person instanceof Response) return person;
  const user = await userOf(visit, person);
  if (!user) return visit.redirect(visit.site + ACCOUNT_PATH);
  const form = await visit.posted();
  return form ? changePassword(visit, user, form) : visit.show(200, 'Change password', question(visit, user));
}

async function changePassword(visit: Visit, user: User, form: URLSearchParams): Promise<Response> {
  const { store, observer } = visit.server;
  const chosen = form.get('new_password') ?? '';
  if (!isValidPassword(chosen)) return visit.again('unfit_password');
  if (chosen !== form.get('repeated_password')) return visit.again('passwords_differ');

  const caller = { org: user.org, subject: user.id };
  const isPasswordOf = (now: User | undefined, password: string) =>
    checkPassword(visit, { email: user.email, password, user: now, account: user.id });
  const isCurrent = await isPasswordOf(user, form.get('current_password') ?? '');
  if (isCurrent && (await replacePassword(store, user, await hashPassword(chosen))))
    visit.record('account', caller, 'changed password');
  // The second post of a double click finds the new password in place, and is the one whose answer the browser shows.
  else if (!(await isPasswordOf(await findUser(store, 'id', user.id), chosen))) {
    observer.refused({ requestId: visit.arrival.id, route: 'account', caller }, WRONG);
    return visit.again('wrong_current_password');
  }
  await signOutEverywhere(store, user);
  await Promise.all([startSession(visit, user.id), rememberPlace(visit, user.id)]);
  return visit.again('password_changed', '', ACCOUNT_PATH);
}

function question(visit: Visit, { email }: User): Html {
  const invalid = visit.notice && FIELD_OF[visit.notice.name];
  const input = (name: string, more: Html) =>
    html`<input name="${name}" type="password" required aria-invalid="${String(name === invalid)}" ${more}>`;
  const asNew = html`autocomplete="new-password" minlength="${MIN_PASSWORD_LENGTH}"`;
  return html`
    <h1>Change password</h1>
    <p class="soft">For <strong>${email}</strong>. Other browsers will be signed out, and approvals that have not been used will be withdrawn. Your assistants${hasConnections(visit.server.catalog) && ' and services'} will be disconnected, and you can then connect them again.</p>
    ${visit.form(html`
      <input hidden autocomplete="username" value="${email}">
      <label class="field">Current password ${input('current_password', html`autocomplete="current-password" autofocus`)}</label>
      <label class="field">New password <small>At least ${MIN_PASSWORD_LENGTH} characters.</small>${input('new_password', asNew)}</label>
      <label class="field">Repeat the new password ${input('repeated_password', asNew)}</label>
      <div class="actions"><button class="main">Change password</button></div>`)}
    <p><a href="${visit.site + ACCOUNT_PATH}">Back to your account</a></p>`;
}
