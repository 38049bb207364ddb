import { html } from 'hono/html';
import { hasConnections } from '../../../catalog/api.js';
import type { ConnectionState } from '../../../runtime/connections/index.js';
import { type Html, relativeTime } from '../html.js';
import type { Person } from '../person.js';
import type { Visit } from '../visit.js';

export const connectionsOf = ({ server }: Visit) => server.runtime.connections();

/** The accounts at other services that tools use for this person. Nothing, in a project that takes none. */
export async function servicesOf(visit: Visit, person: Person): Promise<Html | undefined> {
  const states = hasConnections(visit.server.catalog) ? await (await connectionsOf(visit)).list(person) : [];
  if (states.length === 0) return undefined;
  return html`<section><h2>Connected services</h2><ul class="rows">${states.map((it) => row(visit, person, it))}</ul></section>`;
}

/** One that has ended already gets the same answer, since a second click finds none. */
export async function endConnection(visit: Visit, person: Person, api: string): Promise<Response> {
  await (await connectionsOf(visit)).end(api, person);
  visit.record('connect', { org: person.org, subject: person.subject }, `disconnected ${api}`);
  return visit.again('connection_ended');
}

function row(visit: Visit, { org }: Person, state: ConnectionState): Html {
  const { api, per, origin, scopes, connectedAt, mayChange, link } = state;
  const id = `service-${api}`;
  const action = connectedAt
    ? visit.form(
        html`<button class="small danger" name="end_connection" value="${api}" aria-describedby="${id}">Disconnect</button>`,
      )
    : html`<a href="${visit.site + link}" aria-describedby="${id}">Connect</a>`;
  return html`
    <li>
      <div>
        <strong id="${id}">${api}</strong> ${per === 'organization' && html`<span class="badge">For all of ${org}</span>`}
        <small>${connectedAt ? html`Connected ${relativeTime(connectedAt)}` : 'Not connected'} &middot; ${origin.replace(/^https?:\/\//, '')}</small>
        ${scopes.length > 0 && html`<p class="access"><code>${scopes.join(', ')}</code></p>`}
      </div>
      ${mayChange && action}
    </li>`;
}
