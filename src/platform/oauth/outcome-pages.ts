// What the consent page says once its request has been decided: after Back, a reload, or a post from a second tab.
import { html } from 'hono/html';
import { accessOf } from '../../runtime/access.js';
import { type Grant, UNNAMED_APPLICATION } from '../../store/grants.js';
import { type Html, visible } from '../people/html.js';
import type { Visit } from '../people/visit.js';

const ENDED = 'This request has ended';

/** The name that an application gave itself, set off from the page's own words. */
export function quoted({ application }: Pick<Grant, 'application'>): Html | string {
  if (application === UNNAMED_APPLICATION) return 'an unnamed application';
  return html`&ldquo;<bdi>${visible(application)}</bdi>&rdquo;`;
}

export function showEnded(visit: Visit): Promise<Response> {
  const why = 'It was answered, has expired, or began in another browser.';
  return visit.tell(400, ENDED, `${why} Go back to the application, and connect again.`);
}

export function showDenied(visit: Visit, applicant: Pick<Grant, 'application'>): Promise<Response> {
  return visit.show(
    400,
    ENDED,
    html`<h1>${ENDED}</h1>
      <p>You denied the request of ${quoted(applicant)}, so it was given nothing. To allow it after all, go back to the application and connect again.</p>`,
  );
}

/** `isOverruled` says that the person has just posted another choice than the one that stands. */
export function showAllowed(visit: Visit, grant: Grant, { isOverruled }: { isOverruled: boolean }): Promise<Response> {
  const { reads, changes } = accessOf(visit.server.catalog, grant.scopes);
  const permissions = [...changes, ...reads].map(({ label }) => html`<li>${label}</li>`);
  const { accountUrl } = visit;
  const undoing =
    accountUrl && html`<p>You can disconnect it at any time in <a href="${accountUrl}">your account</a>.</p>`;
  const next = grant.isPending
    ? html`<p>It has not finished connecting.</p>
      ${visit.form(html`<div class="actions"><button name="continue" value="true" class="main">Continue to the application</button></div>`)}`
    : html`<p>You can close this page and go back to the application.</p>${undoing}`;
  return visit.show(
    isOverruled ? 409 : 200,
    grant.isPending ? 'Allowed' : 'Connected',
    html`
      ${isOverruled && html`<p class="warning" role="alert">You had already allowed this request, so nothing was changed.</p>`}
      <h1>You ${grant.isPending ? 'allowed' : 'connected'} ${quoted(grant)}</h1>
      ${permissions.length > 0 && html`<p>As ${grant.person}, it can:</p><ul>${permissions}</ul>`}
      ${next}`,
  );
}
