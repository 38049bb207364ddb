import { html } from 'hono/html';
import type { Failure } from '../../base/failures.js';
import type { ConnectionAuth } from '../../catalog/config.js';
import { addressOf } from '../../outbound/service.js';
import type { ConnectionState } from '../../runtime/connections/index.js';
import { ERROR_CODE } from '../../runtime/connections/vendor.js';
import { type Html, notice, relativeTime, visible } from '../people/html.js';
import type { Person } from '../people/person.js';
import { switchAccount } from '../people/sign-in.js';
import type { Visit } from '../people/visit.js';

const LOOK = { style: 'dd ul { margin: 0; padding: 0; list-style: none }' };

const nameOf = (person: Person): Html => html`<bdi>${visible(person.name)}</bdi>`;
const accountLink = ({ accountUrl }: Visit) => accountUrl && html`<p><a href="${accountUrl}">Your account</a></p>`;

/** Says which service, what access and for whom, before anything leaves. */
export function showConnection(visit: Visit, person: Person, state: ConnectionState): Promise<Response> {
  const { api, per, origin, scopes, connectedAt } = state;
  const { name, apis } = visit.server.catalog;
  const isShared = per === 'organization';
  const auth = apis?.[api]?.auth as ConnectionAuth;
  const vendor = addressOf(auth.authorizationUrl).host;
  const facts = html`
    <dl>
      <dt>Service</dt><dd>${api}, at ${origin.replace(/^https?:\/\//, '')}</dd>
      <dt>Access</dt>
      <dd>${scopes.length > 0 ? html`<ul>${scopes.map((it) => html`<li><code>${it}</code></li>`)}</ul>` : 'What the service gives by default'}</dd>
      <dt>For</dt><dd>${isShared ? html`Everyone in ${person.org}` : nameOf(person)}</dd>
      ${connectedAt && html`<dt>Connected</dt><dd>${relativeTime(connectedAt)}</dd>`}
    </dl>
    ${isShared && html`<p class="warning">Everyone in ${person.org} who may use its tools acts as this one account, and so do their assistants and keys.</p>`}`;
  if (connectedAt) {
    const body = html`
      <h1>${api} is connected</h1>
      <p>You can close this page, and ask your assistant to try again.</p>
      ${facts}
      <p class="soft">Reconnect at <strong>${vendor}</strong> to choose another account, or if you are still asked to connect.</p>
      ${visit.form(html`
        <div class="actions">
          <button name="connect" value="true">Reconnect</button>
          <button class="danger" name="end_connection" value="${api}">Disconnect</button>
        </div>`)}
      ${accountLink(visit)}`;
    return visit.show(200, `${api} is connected`, body, LOOK);
  }
  const body = html`
    <h1>Connect ${api}</h1>
    <p>${name} will use the account that you choose at ${api} whenever ${isShared ? 'a tool needs it' : 'you or your assistants call a tool that needs it'}.</p>
    ${facts}
    <p class="soft">Next, you sign in at <strong>${vendor}</strong> and allow this access. You can disconnect at any time.</p>
    ${visit.form(html`<div class="actions"><button class="main" name="connect" value="true">Continue to ${api}</button></div>`)}`;
  return visit.show(200, `Connect ${api}`, body, LOOK);
}

export function showRefusal(visit: Visit, person: Person, { status, message }: Failure): Promise<Response> {
  const title = 'You cannot use this link';
  const who = html`<p class="soft">You are signed in as ${nameOf(person)}.</p>${visit.form(html`${switchAccount(visit)}`)}`;
  return visit.show(status, title, html`${notice(title, message)}${status === 403 && who}`);
}

/** For a return from the vendor that connected nothing. `error` is what the vendor gave in place of a code, and anyone can write it. */
export function showConnectFailure(
  visit: Visit,
  state: ConnectionState,
  failure: Failure,
  error = '',
): Promise<Response> {
  const { api, connectedAt, link, mayChange } = state;
  const isSpent = failure.code === 'bad_request';
  const title = isSpent && connectedAt ? `${api} is already connected` : `${api} was not connected`;
  const text = isSpent
    ? 'This attempt has been used or has expired, or it was started by someone else or in another browser. Nothing has changed.'
    : !error || error === 'access_denied' || !mayChange
      ? failure.message
      : `${api} answered with an error${ERROR_CODE.test(error) ? ` (${error})` : ''}. If that happens again, tell whoever runs this server.`;
  const next = connectedAt
    ? html`<p>The account that was connected ${relativeTime(connectedAt)} stays in use.</p>${mayChange && html`<p><a href="${visit.site + link}">See the connection</a></p>`}`
    : mayChange && html`<p><a href="${visit.site + link}">Try again</a></p>`;
  return visit.show(isSpent && connectedAt ? 200 : failure.status, title, html`${notice(title, text)}${next}`);
}
