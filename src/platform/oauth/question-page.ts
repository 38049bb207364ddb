import { html } from 'hono/html';
import { count, listOf } from '../../base/words.js';
import type { Catalog } from '../../catalog/model.js';
import { type Access, accessOf, labelOf, levelOf, type Permission } from '../../runtime/access.js';
import type { Grant } from '../../store/grants.js';
import { type Html, relativeTime } from '../people/html.js';
import type { Person } from '../people/person.js';
import { switchAccount } from '../people/sign-in.js';
import type { Visit } from '../people/visit.js';
import { type EarlierGrants, isOnDevice, type RequestingClient } from './earlier-grants.js';
import { quoted } from './outcome-pages.js';

export interface Question {
  applicant: RequestingClient;
  person: Person;
  /** The scopes that were asked for and that the person can grant, and those that they cannot. */
  offered: string[];
  withheld: string[];
  access: Access;
  earlier: EarlierGrants;
}

/** More reads than this are folded, so that the page stays short. Changes come first, since a phone may show no more. */
const MAX_UNFOLDED_READS = 3;
const MAX_TOOLS_NAMED = 12;

const style = `
main dl { display: grid; grid-template-columns: max-content 1fr; gap: .125rem 1rem; margin: .75rem 0; font-size: .875rem }
main dt { margin: 0 }
.caution { font-size: .875rem }
main fieldset { margin-top: 1rem }
main legend { margin-top: 0 }
.earlier { margin: .75rem 0; padding: .625rem .875rem; font-size: .875rem; background: var(--page); border-radius: .5rem }
.earlier p { margin: 0 }
.earlier .choice { padding-bottom: 0; border: 0 }
.earlier .choice input { margin: 0 }
.levels { display: flex; gap: .5rem }
.levels .choice { flex: 1 1 auto; gap: .5rem; padding: .625rem; border: 1px solid var(--line); border-radius: .5rem }
.levels .choice:has(:checked) { border-color: var(--accent); box-shadow: 0 0 0 1px var(--accent) }
.folded > summary { width: auto; padding: .5rem 0; color: inherit; border-top: 1px solid var(--line); border-radius: 0 }
.folded:not(:has(input:not(:checked))) .some, .folded:has(input:not(:checked)) .all { display: none }
.technical { margin-top: .75rem; font-size: .875rem }
.technical ul { margin: .5rem 0; padding-left: 1.25rem }
form:has([name=level][value=read]:checked) .changes { display: none }
`;

export function showQuestion(visit: Visit, question: Question): Promise<Response> {
  const { catalog } = visit.server;
  const { applicant, person } = question;
  const publisher = URL.parse(applicant.clientId)?.host;
  // The buttons stay in view only beside their own form, so that holds the whole page.
  const form = visit.form(html`
    <h1>Allow ${quoted(applicant)} to use ${catalog.name}?</h1>
    <p class="warning caution"><strong>Not affiliated with ${catalog.name}.</strong> It chose its own name. Allow it only if you just asked it to connect.</p>
    <dl>
      <dt>Organization</dt><dd>${person.org}</dd>
      <dt>Signed in as</dt><dd>${person.name}</dd>
      ${publisher && html`<dt>Described by</dt><dd>${publisher}</dd>`}
      <dt>Returns to</dt><dd><strong>${destinationOf(applicant.redirectUri)}</strong></dd>
    </dl>
    ${connections(question, catalog)}
    ${permissions(question.access, catalog)}
    ${technicalDetails(question)}
    <div class="actions sticky">
      <button name="decision" value="allow" class="main">Allow</button>
      <button name="decision" value="deny">Deny</button>
    </div>
    ${switchAccount(visit)}`);
  return visit.show(200, 'Allow access', form, { style });
}

function destinationOf(redirectUri: string): string {
  const { protocol, host } = new URL(redirectUri);
  return /^https?:$/.test(protocol) ? host : `${protocol}//${host}`;
}

function tick(name: string, value: string, label: Html | string, isTicked = false, type = 'checkbox'): Html {
  return html`
    <label class="choice"><input type="${type}" name="${name}" value="${value}"${isTicked && ' checked'}><span>${label}</span></label>`;
}

function connections({ applicant, person, earlier: { own, namesakes, strangers } }: Question, catalog: Catalog): Html {
  const summaryOf = ({ scopes, connectedAt }: Grant) => {
    const held = scopes.filter((scope) => person.scopes.includes(scope));
    return html`${levelOf(accessOf(catalog, held)).toLowerCase()}, connected ${relativeTime(connectedAt)}`;
  };
  const connected = own.filter((grant) => !grant.isPending);
  const [latest] = connected;
  const earlier = connected.length > 1 ? `the ${connected.length} earlier connections` : 'the earlier connection';
  const elsewhere = strangers.map(({ redirectUri }) =>
    !redirectUri ? 'another address' : isOnDevice(redirectUri) ? 'your own device' : destinationOf(redirectUri),
  );
  return html`
    ${
      latest &&
      html`<div class="earlier">
        <p><strong>It is already connected</strong> (${summaryOf(latest)}). What you allow now replaces ${earlier}.</p>
        ${tick('keep', 'true', `Keep ${earlier} too, such as for another device`)}
      </div>`
    }
    ${
      namesakes.length > 0 &&
      html`<div class="earlier">
        <p><strong>An application of this name is already connected.</strong> It may be another one, so it keeps its access unless you disconnect it.</p>
        ${namesakes.map((grant) => tick('end', grant.id, html`Disconnect it (${summaryOf(grant)})`))}
      </div>`
    }
    ${
      !latest &&
      strangers.length > 0 &&
      html`<p class="warning caution"><strong>This may not be the ${quoted(applicant)} that you connected before.</strong> That one returns to ${listOf([...new Set(elsewhere)], 'or')}, and keeps its access.</p>`
    }`;
}

function permissions({ reads, changes, openChanges }: Access, { tools }: Catalog): Html {
  const ticks = (all: Permission[]) => all.map(({ scope, label }) => tick('scope', scope, label, true));
  const hasBoth = reads.length > 0 && changes.length > 0;
  const labels = reads.map(({ label }) => label);
  const folded = html`
    <details class="folded">
      <summary><span class="all">${labels.slice(0, 2).join(' · ')} · and ${labels.length - 2} more</span><span class="some">Some of ${count(reads.length, 'permission')}</span></summary>
      ${ticks(reads)}
    </details>`;
  return html`
    ${
      hasBoth &&
      html`<fieldset class="levels"><legend>Access</legend>
        ${tick('level', 'read', 'Read only', false, 'radio')}${tick('level', 'all', 'Read and change', true, 'radio')}
      </fieldset>`
    }
    ${changes.length > 0 && html`<fieldset class="changes"><legend>It can make changes</legend>${ticks(changes)}</fieldset>`}
    ${reads.length > 0 && html`<fieldset><legend>It can read</legend>${hasBoth && reads.length > MAX_UNFOLDED_READS ? folded : ticks(reads)}</fieldset>`}
    ${reads.length + changes.length === 0 && html`<p>It can use only the tools that need no permission.</p>`}
    ${openChanges.length > 0 && html`<p><strong>Whatever you choose, it can:</strong> ${labelOf(openChanges, tools)}.</p>`}`;
}

function technicalDetails({ access: { reads, changes, unused }, withheld }: Question): Html | false {
  if (reads.length + changes.length + unused.length + withheld.length === 0) return false;
  const line = ({ scope, tools }: Permission) => {
    const names = tools.map(({ name }) => name);
    return html`<li><code>${scope}</code>${names.length > 0 && `: ${listOf(names, 'and', MAX_TOOLS_NAMED)}`}</li>`;
  };
  return html`
    <details class="technical">
      <summary>Scopes and tools</summary>
      <ul>${[...reads, ...changes].map(line)}</ul>
      ${
        unused.length > 0 &&
        html`<div class="changes">
          <p>These open no tool that it can call, and are left out. Tick one only if a tool has asked for it while it ran.</p>
          ${unused.map((scope) => tick('scope', scope, html`<code>${scope}</code>`))}
        </div>`
      }
      ${withheld.length > 0 && html`<p>It will not be given ${listOf(withheld, 'or')}.</p>`}
    </details>`;
}
