import { html } from 'hono/html';
import { unprivileged } from '../../../catalog/scopes.js';
import { ROUTES } from '../../../exports/routes.js';
import { type Access, accessOf, levelOf } from '../../../runtime/access.js';
import { type Grant, listGrants, revokeGrant } from '../../../store/grants.js';
import { type Html, relativeTime, visible } from '../html.js';
import { issuerOf } from '../issuer.js';
import type { Person } from '../person.js';
import type { Visit } from '../visit.js';

/** A longer list of permissions is folded. */
const SHOWN_AT_ONCE = 3;

export async function assistantsOf(visit: Visit, person: Person): Promise<Html | undefined> {
  const { server } = visit;
  const issuer = issuerOf(server);
  if (!issuer) return undefined;
  const section = (content: Html) => html`<section><h2>Connected assistants</h2>${content}</section>`;
  if (issuer === 'outside')
    return section(
      html`<p class="soft">Assistants connect through your organization's identity provider. You can see and disconnect them there.</p>`,
    );
  const grants = await listGrants(server.store, { account: person.account });
  const accessFor = accessByGrant(visit, person);
  return section(
    grants.length > 0
      ? html`<ul class="rows">${grants.map((grant) => row(visit, grant, accessFor(grant)))}</ul>`
      : html`<p class="empty">No assistant is connected. To connect one, give it the address <code>${visit.site + ROUTES.mcp.path}</code>.</p>`,
  );
}

/** A grant that has gone already gets the same answer, since a second click finds none. */
export async function disconnect(visit: Visit, { org, subject }: Person, id: string): Promise<Response> {
  const grant = await revokeGrant(visit.server.store, id, { org, subject });
  if (grant)
    visit.record('oauth', { org, subject, credentialId: grant.id }, `disconnected ${visible(grant.application)}`);
  return visit.again('disconnected');
}

/** Finding an access asks the gate about every tool, and most of a person's grants have the same scopes. */
function accessByGrant({ server: { catalog } }: Visit, person: Person): (grant: Grant) => Access {
  // A grant's tokens hold no more than the person's role covers now.
  const covered = unprivileged(person.scopes, catalog.scopes);
  const found = new Map<string, Access>();
  return (grant) => {
    const held = covered.filter((scope) => grant.scopes.includes(scope));
    const access = found.get(held.join(' ')) ?? accessOf(catalog, held);
    found.set(held.join(' '), access);
    return access;
  };
}

function row(visit: Visit, grant: Grant, access: Access): Html {
  const name = visible(grant.application);
  const host = URL.parse(grant.redirectUri ?? '')?.host;
  const used = grant.lastUsedAt === null ? 'No use recorded' : html`Last used ${relativeTime(grant.lastUsedAt)}`;
  return html`
    <li>
      <div>
        <strong id="${grant.id}"><bdi>${name}</bdi></strong> <span class="badge">${levelOf(access)}</span>
        <small>${used} &middot; Connected ${relativeTime(grant.connectedAt)}${host && html` from ${host}`}</small>
        ${permissions(access)}
      </div>
      ${visit.form(html`<button class="small danger" name="disconnect" value="${grant.id}" aria-describedby="${grant.id}">Disconnect</button>`)}
    </li>`;
}

function permissions({ reads, changes }: Access): Html {
  const held = [...changes, ...reads];
  if (held.length === 0) return html`<p class="access">It can use only the tools that need no permission.</p>`;
  const list = html`<ul>${held.map(({ label }) => html`<li>${label}</li>`)}</ul>`;
  return held.length > SHOWN_AT_ONCE
    ? html`<details class="access"><summary>${held.length} permissions</summary>${list}</details>`
    : html`<div class="access">${list}</div>`;
}
