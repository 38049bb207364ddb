import { html } from 'hono/html';
import { type ApiKey, listKeys, revokeKey, scopesOf, statusOf } from '../../../store/keys.js';
import { type Html, relativeTime, visible } from '../html.js';
import type { Person } from '../person.js';
import type { Visit } from '../visit.js';

async function activeKeys({ server }: Visit, { org, account }: Person): Promise<ApiKey[]> {
  return (await listKeys(server.store, org, account)).filter((key) => statusOf(key) === 'active');
}

/** The keys that act for a person, and so use their connections. Nothing if there are none. */
export async function keysOf(visit: Visit, person: Person): Promise<Html | undefined> {
  const keys = await activeKeys(visit, person);
  if (keys.length === 0) return undefined;
  return html`<section><h2>API keys that act for you</h2><ul class="rows">${keys.map((key) => row(visit, key))}</ul></section>`;
}

/** A key that has ended already gets the same answer, since a second click finds none. */
export async function revoke(visit: Visit, person: Person, id: string): Promise<Response> {
  if ((await activeKeys(visit, person)).some((key) => key.id === id)) {
    await revokeKey(visit.server.store, id);
    visit.record('account', { org: person.org, subject: person.subject, credentialId: id }, 'revoked key');
  }
  return visit.again('key_revoked');
}

function row(visit: Visit, key: ApiKey): Html {
  const scopes = scopesOf(key, visit.server.catalog.roles);
  return html`
    <li>
      <div>
        <strong id="${key.id}"><bdi>${visible(key.name || key.id)}</bdi></strong> ${key.canSend && html`<span class="badge">Can send</span>`}
        <small>Created ${relativeTime(key.createdAt)}${key.expiresAt && html` &middot; Expires ${relativeTime(key.expiresAt)}`}</small>
        <p class="access"><code>${scopes.join(', ') || 'No scopes'}</code></p>
      </div>
      ${visit.form(html`<button class="small danger" name="revoke_key" value="${key.id}" aria-describedby="${key.id}">Revoke</button>`)}
    </li>`;
}
