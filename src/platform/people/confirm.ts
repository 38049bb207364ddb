import { html } from 'hono/html';
import type { Tool } from '../../catalog/model.js';
import { CONFIRM_PATH, type Approval as PendingCall } from '../../runtime/approvals/approval.js';
import { refuseScopes } from '../../runtime/gate.js';
import type { ServerContext } from '../../server/context.js';
import { answerWith, asPage, createApp } from './app.js';
import { type Html, visible } from './html.js';
import { consoleCredentialOf, type Person } from './person.js';
import { signedIn, switchAccount } from './sign-in.js';
import type { Visit } from './visit.js';

const app = createApp().all(`${CONFIRM_PATH}/*`, asPage, (c) =>
  confirm(c.var.visit, c.req.path.slice(`${CONFIRM_PATH}/`.length)),
);

export const answer = answerWith(app);

/** The page on which a person approves one call of a `confirm` tool. */
async function confirm(visit: Visit, id: string): Promise<Response> {
  const { server } = visit;
  const confirmations = await (server as ServerContext).runtime.approvals();
  const found = await confirmations.find(id);
  const tool = server.catalog.tools.find(({ name }) => name === found?.tool);
  const gone = () =>
    visit.tell(
      404,
      'Nothing to confirm',
      'This call has been run or refused, or has expired. Ask the assistant to try again.',
    );
  const approved = () =>
    visit.tell(200, 'Approved', 'Tell the assistant to try again. The call can run once, within ten minutes.');
  if (!found || !tool || !['pending', 'approved'].includes(found.status)) return gone();

  const call = found;
  const person = await signedIn(visit, 'Enter your password to review a call that needs your approval.', call.askedAt);
  if (person instanceof Response) return person;
  if (person.org !== call.org || refuseScopes({ ...person, limits: {}, canSend: false }, tool.scopes)) {
    const reason = html`<h1>You cannot confirm this</h1><p>You are signed in as <strong>${person.name}</strong>. The call is for another organization, or your role does not cover it.</p>`;
    return visit.show(403, 'You cannot confirm this', html`${reason}${visit.form(html`${switchAccount(visit)}`)}`);
  }

  const decision = (await visit.posted())?.get('decision');
  const by = { person, requestId: crypto.randomUUID() };
  if (decision === 'deny') {
    await confirmations.refuse(id, by);
    return visit.tell(200, 'Refused', 'The call will not run. You can close this page.');
  }
  if (found.status === 'approved') return approved();
  if (decision !== 'allow') return visit.show(200, 'Confirm a call', review(visit, call, tool, person));
  await confirmations.approve(id, by);
  return approved();
}

function askerOf({ subject, credentialId }: PendingCall, person: Person): Html | string {
  if (subject !== person.subject) return html`<code>${subject}</code>`;
  return credentialId === consoleCredentialOf(person) ? 'You, in the console' : 'An application that you connected';
}

function review(visit: Visit, call: PendingCall, tool: Tool, person: Person): Html {
  return html`
    <h1>Allow this call?</h1>
    <p><strong>${tool.title ?? tool.name}.</strong> ${tool.description}</p>
    ${tool.destructive && html`<p class="warning">This may destroy data.</p>`}
    <dl>
      <dt>Tool</dt><dd><code>${tool.name}</code></dd>
      <dt>Organization</dt><dd>${call.org}</dd>
      <dt>Asked for by</dt><dd>${askerOf(call, person)}</dd>
      <dt>Signed in as</dt><dd>${person.name}</dd>
    </dl>
    <h2>Arguments</h2>
    <pre>${visible(JSON.stringify(call.input, null, 2))}</pre>
    ${visit.form(html`
      <div class="actions">
        <button name="decision" value="allow" class="main">Approve</button>
        <button name="decision" value="deny">Refuse</button>
      </div>`)}`;
}
