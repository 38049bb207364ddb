// The calls that wait for a person, and those that have been decided.
import { html } from 'hono/html';
import { type Approval, CONFIRM_PATH } from '../../../runtime/approvals/approval.js';
import { type Html, relativeTime } from '../html.js';
import type { Person } from '../person.js';
import { signedIn } from '../sign-in.js';
import type { Visit } from '../visit.js';
import { LIST_PATH } from './paths.js';
import { APPROVAL_STYLE } from './style.js';
import { asker, listed, STATES } from './view.js';

const ON_THE_ACCOUNT_PAGE = 5;
const EMPTY = { waiting: 'Nothing is waiting for your approval.', decided: 'Nothing has been decided lately.' };

export const approvalsOf = ({ server }: Visit) => server.runtime.approvals();

/** A section of the account page. There is none in a project whose tools need no approval. */
export async function waitingFor(visit: Visit, person: Person): Promise<Html | undefined> {
  if (!visit.server.catalog.tools.some(({ propose, confirm }) => propose || confirm)) return undefined;
  const { items, next } = await (await approvalsOf(visit)).list(person, { limit: ON_THE_ACCOUNT_PAGE });
  return html`
    <section>
      <h2>Waiting for your approval</h2>
      ${rows(visit, person, items, EMPTY.waiting)}
      <p class="links">
        ${next && html`<a href="${visit.site + LIST_PATH}">All that is waiting</a>`}
        <a href="${visit.site + LIST_PATH}?show=decided">Past decisions</a>
      </p>
    </section>`;
}

export async function listPage(visit: Visit, query: Record<string, string | undefined>): Promise<Response> {
  const person = await signedIn(visit, 'Sign in to see what waits for your approval.');
  if (person instanceof Response) return person;
  const show = query.show === 'decided' ? 'decided' : 'waiting';
  const { items, next } = await (await approvalsOf(visit)).list(person, { show, cursor: query.cursor });
  const tab = (name: string, label: string) =>
    html`<a href="?show=${name}" aria-current="${name === show ? 'page' : 'false'}">${label}</a>`;
  const body = html`
    <h1>Approvals</h1>
    <nav class="links" aria-label="Lists">${tab('waiting', 'Waiting')}${tab('decided', 'Decided')}</nav>
    ${rows(visit, person, items, query.cursor ? 'There are no more.' : EMPTY[show])}
    <nav class="links" aria-label="Pages">
      ${query.cursor && html`<a href="?show=${show}">First page</a>`}
      ${next && html`<a rel="next" href="?show=${show}&amp;cursor=${next}">Next page</a>`}
    </nav>`;
  const corner = html`<a href="${visit.accountUrl}">Your account</a>`;
  return visit.show(200, 'Approvals', body, { style: APPROVAL_STYLE, isWide: true, corner });
}

function rows({ site, server }: Visit, person: Person, items: Approval[], empty: string): Html {
  const row = (it: Approval) => html`
    <li>
      <div>
        <a href="${site}${CONFIRM_PATH}/${it.id}">${listed(server.catalog, it)}</a>
        <small>Asked by ${asker(it, person)}, ${relativeTime(it.askedAt)}</small>
      </div>
      <span class="badge">${it.status === 'pending' ? html`Expires ${relativeTime(it.expiresAt)}` : STATES[it.status][0]}</span>
    </li>`;
  return items.length > 0 ? html`<ul class="rows">${items.map(row)}</ul>` : html`<p class="empty">${empty}</p>`;
}
