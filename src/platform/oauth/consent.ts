// The page on which a person says what a client may do for them.
import { html } from 'hono/html';
import { type Client, errors, type Interaction, type Provider } from 'oidc-provider';
import { type Catalog, scopesIn } from '../../catalog/model.js';
import { unprivileged } from '../../catalog/scopes.js';
import { accessOf } from '../../runtime/access.js';
import { credentialOfGrant, findGrant, ownerOfGrants, UNNAMED_APPLICATION } from '../../store/grants.js';
import type { Person } from '../people/person.js';
import { signedIn } from '../people/sign-in.js';
import type { Visit } from '../people/visit.js';
import { type Choice, type Decision, decide, findDecision, isSameChoice } from './decisions.js';
import { earlierGrants, type RequestingClient } from './earlier-grants.js';
import { quoted, showAllowed, showDenied, showEnded } from './outcome-pages.js';
import { CONSENT_COOKIE } from './provider.js';
import { type Question, showQuestion } from './question-page.js';

/** Sends the browser back to the client, with a new code or with the denial. */
export type SendBack = (interaction: Interaction, decision: Decision) => Promise<Response>;

export async function consent(visit: Visit, provider: Provider, sendBack: SendBack): Promise<Response> {
  const { catalog, store } = visit.server;
  const id = visit.cookie(CONSENT_COOKIE);
  const interaction = id ? await provider.Interaction.find(id) : undefined;
  const client = interaction && (await findClient(provider, interaction));
  if (!interaction || !client) return showEnded(visit);

  const applicant: RequestingClient = {
    clientId: client.clientId,
    application: client.clientName ?? UNNAMED_APPLICATION,
    redirectUri: String(interaction.params.redirect_uri),
  };
  const person = await signedIn(visit, html`Sign in to connect ${quoted(applicant)} to ${catalog.name}.`);
  if (person instanceof Response) return person;

  const question = await questionFor(visit, interaction, applicant, person);
  const form = await visit.posted();
  const choice = form && choiceIn(form, question);
  const decision =
    (await findDecision(store, interaction)) ?? (choice && (await decide(visit, interaction, question, choice)));
  if (!decision) return form ? visit.redirect(visit.url) : showQuestion(visit, question);
  if (decision.owner !== ownerOfGrants(person.account)) return showEnded(visit);

  // A browser drops the answer to the first post of a double click, so the same choice is answered again.
  const isRepeat = choice ? isSameChoice(choice, decision) : form?.has('continue');
  if (!decision.grantId) return isRepeat ? sendBack(interaction, decision) : showDenied(visit, applicant);
  const grant = await findGrant(store, credentialOfGrant(decision.grantId));
  if (!grant) return showEnded(visit);
  // A client that has its tokens has stopped waiting for a code.
  if (isRepeat && grant.isPending) return sendBack(interaction, decision);
  return showAllowed(visit, grant, { isOverruled: choice !== undefined && !isRepeat });
}

async function findClient(provider: Provider, { params }: Interaction): Promise<Client | undefined> {
  try {
    return await provider.Client.find(String(params.client_id));
  } catch (error) {
    // A client's metadata document may have gone since the request began.
    if (!(error instanceof errors.InvalidClient)) throw error;
  }
}

async function questionFor(
  { server: { catalog, store } }: Visit,
  interaction: Interaction,
  applicant: RequestingClient,
  person: Person,
): Promise<Question> {
  const asked = askedScopes(interaction, catalog);
  const offered = unprivileged(asked, catalog.scopes).filter((scope) => person.scopes.includes(scope));
  return {
    applicant,
    person,
    offered,
    withheld: asked.filter((scope) => !offered.includes(scope)),
    access: accessOf(catalog, offered),
    earlier: await earlierGrants(store, person.account, applicant),
  };
}

/** The request holds only scopes that the project has. With none, it is for those of the project's `read` tools. */
function askedScopes({ params }: Interaction, { tools }: Catalog): string[] {
  if (params.scope) return [...new Set(String(params.scope).split(' '))];
  const reading = tools.filter((tool) => tool.class === 'read' && !tool.readsProposals);
  return [...new Set(reading.flatMap((tool) => scopesIn(tool.scopes)))];
}

function choiceIn(form: URLSearchParams, { offered, access }: Question): Choice | undefined {
  const decision = form.get('decision');
  if (decision !== 'allow') return decision === 'deny' ? { scopes: null } : undefined;
  const isWithin = (scope: string) => form.get('level') !== 'read' || access.reads.some((it) => it.scope === scope);
  return {
    scopes: offered.filter((scope) => form.getAll('scope').includes(scope) && isWithin(scope)),
    keepsEarlier: form.has('keep'),
    namesakesToEnd: form.getAll('end'),
  };
}
