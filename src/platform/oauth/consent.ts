import { html } from 'hono/html';
import { errors, type Interaction, type Provider } from 'oidc-provider';
import { listOf } from '../../base/words.js';
import { type Catalog, scopesIn } from '../../catalog/model.js';
import { unprivileged } from '../../catalog/scopes.js';
import { IN_EVERY_GRANT } from '../../store/grants.js';
import { type Html, visible } from '../people/html.js';
import type { Person } from '../people/person.js';
import { signedIn, switchAccount } from '../people/sign-in.js';
import type { Visit } from '../people/visit.js';
import { CONSENT_COOKIE } from './provider.js';

/** The page on which a person says what a client may do for them. */
export async function consent(visit: Visit, provider: Provider): Promise<Response> {
  const { catalog } = visit.server;
  const id = visit.cookie(CONSENT_COOKIE);
  const interaction = id ? await provider.Interaction.find(id) : undefined;
  const client =
    interaction &&
    (await provider.Client.find(String(interaction.params.client_id)).catch((error) => {
      // A client's metadata document may have gone since the request began.
      if (!(error instanceof errors.InvalidClient)) throw error;
    }));
  if (!interaction || !client)
    return visit.tell(
      400,
      'This request has ended',
      'It was answered, has expired, or began in another browser. Go back to the application, and connect again.',
    );

  const name = visible(client.clientName ?? 'An application');
  const person = await signedIn(visit, `An application is asking to use ${catalog.name} for you.`);
  if (person instanceof Response) return person;
  const asked = askedScopes(interaction, catalog);
  const offered = unprivileged(asked, catalog.scopes).filter((scope) => person.scopes.includes(scope));
  const form = await visit.posted();
  if (!form) {
    const withheld = asked.filter((scope) => !offered.includes(scope));
    return visit.show(
      200,
      'Allow access',
      question(visit, { name, clientId: client.clientId, interaction, person, offered, withheld }),
    );
  }

  if (form.get('decision') === 'allow') {
    const scopes = offered.filter((scope) => form.getAll('scope').includes(scope));
    const scope = [...scopes, IN_EVERY_GRANT].join(' ');
    const grant = new provider.Grant({ accountId: person.account, clientId: client.clientId });
    grant.addResourceScope(visit.site, scope);
    const grantId = await grant.save();
    // From here on the request is for just what was approved, which need not be what it named.
    Object.assign(interaction.params, { scope, resource: visit.site });
    interaction.result = { login: { accountId: person.account }, consent: { grantId } };
    visit.record(
      'oauth',
      { org: person.org, subject: person.subject, credentialId: `grant_${grantId}` },
      `granted ${name}: ${scopes.join(' ')}`,
    );
  } else interaction.result = { error: 'access_denied', error_description: 'the person did not approve' };
  await interaction.persist();
  return visit.redirect(interaction.returnTo);
}

/** The request holds only scopes that the project has. With none, it is for those of the `read` tools. */
function askedScopes({ params }: Interaction, { tools }: Catalog): string[] {
  if (params.scope) return String(params.scope).split(' ');
  return [...new Set(tools.filter((tool) => tool.class === 'read').flatMap((tool) => scopesIn(tool.scopes)))];
}

interface Question {
  name: string;
  clientId: string;
  interaction: Interaction;
  person: Person;
  offered: string[];
  withheld: string[];
}

function question(visit: Visit, { name, clientId, interaction, person, offered, withheld }: Question): Html {
  const { catalog } = visit.server;
  const { protocol, host } = new URL(String(interaction.params.redirect_uri));
  const publisher = URL.parse(clientId)?.host;
  const choices = offered.map(
    (scope) => html`
      <label class="choice">
        <input type="checkbox" name="scope" value="${scope}" checked>
        <span>${catalog.scopes[scope]?.description} <small><code>${scope}</code></small></span>
      </label>`,
  );
  return html`
    <h1>Allow &ldquo;<bdi>${name}</bdi>&rdquo; to use ${catalog.name}?</h1>
    <p class="warning"><strong>Not affiliated with ${catalog.name}.</strong> It chose its own name. Go on only if you just asked it to connect.</p>
    <dl>
      <dt>Organization</dt><dd>${person.org}</dd>
      <dt>Signed in as</dt><dd>${person.name}</dd>
      ${publisher && html`<dt>Described by</dt><dd>${publisher}</dd>`}
      <dt>Returns to</dt><dd><strong>${/^https?:$/.test(protocol) ? host : `${protocol}//${host}`}</strong></dd>
    </dl>
    ${visit.form(html`
      ${offered.length > 0 ? html`<fieldset><legend>It will be able to</legend>${choices}</fieldset>` : html`<p>It will be able to use only the tools that need no permission.</p>`}
      ${withheld.length > 0 && html`<p><small>It will not be given ${listOf(withheld, 'or')}.</small></p>`}
      <div class="actions">
        <button name="decision" value="allow" class="main">Allow</button>
        <button name="decision" value="deny">Deny</button>
      </div>
      ${switchAccount(visit)}`)}`;
}
