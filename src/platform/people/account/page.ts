import { html } from 'hono/html';
import { hasConnections } from '../../../catalog/api.js';
import { waitingFor } from '../approvals/list.js';
import { APPROVAL_STYLE } from '../approvals/style.js';
import { type Html, visible } from '../html.js';
import { PASSWORD_PATH } from '../paths.js';
import { signedIn, unlessDeveloping } from '../sign-in.js';
import type { Visit } from '../visit.js';
import { assistantsOf, disconnect } from './assistants.js';
import { endConnection, servicesOf } from './connections.js';
import { keysOf, revoke } from './keys.js';
import { userOf } from './password.js';
import { ACCOUNT_STYLE } from './style.js';

/** The page on which a person sees what acts for them, and what waits for them. */
export async function accountPage(visit: Visit): Promise<Response> {
  const person = await signedIn(visit, unlessDeveloping(visit, 'Sign in to see your account.'));
  if (person instanceof Response) return person;

  const form = await visit.posted();
  const grantId = form?.get('disconnect');
  if (grantId) return disconnect(visit, person, grantId);
  const keyId = form?.get('revoke_key');
  if (keyId) return revoke(visit, person, keyId);
  const api = form?.get('end_connection');
  // The page may be from before a deploy, and a build without connections has none of their code.
  if (api && hasConnections(visit.server.catalog)) return endConnection(visit, person, api);
  if (form) return visit.redirect(visit.url);

  const [waiting, assistants, keys, services, user] = await Promise.all([
    waitingFor(visit, person),
    assistantsOf(visit, person),
    keysOf(visit, person),
    servicesOf(visit, person),
    userOf(visit, person),
  ]);
  const password = html`
    <section>
      <h2>Password</h2>
      <p><a href="${visit.site + PASSWORD_PATH}">Change password</a></p>
    </section>`;
  const body = html`
    <h1>Your account</h1>
    <dl>
      <dt>Signed in as</dt><dd><bdi>${visible(person.name)}</bdi></dd>
      <dt>Organization</dt><dd>${person.org}</dd>
      ${person.role && html`<dt>Role</dt><dd>${person.role}</dd>`}
    </dl>
    ${waiting}${assistants}${keys}${services}${user && password}`;
  return visit.show(200, 'Your account', body, {
    style: APPROVAL_STYLE + ACCOUNT_STYLE,
    isWide: true,
    corner: navigation(visit),
  });
}

/** A team's own login is not toolc's to end. */
function navigation(visit: Visit): Html {
  const { catalog, mode, options } = visit.server;
  return html`
    <nav>
      ${(catalog.console || mode.isDev) && html`<a href="${visit.site}/console">Console</a>`}
      ${!options.authenticatePerson && visit.form(html`<button class="small" name="sign_out" value="true">Sign out</button>`)}
    </nav>`;
}
