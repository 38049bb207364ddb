// The page on which a person decides a proposal or a confirmation, and afterwards sees what came of it.
import { html } from 'hono/html';
import { Failure } from '../../../base/failures.js';
import type { Approval } from '../../../runtime/approvals/approval.js';
import { mayDecide } from '../../../runtime/approvals/index.js';
import { MAX_REASON_LENGTH } from '../../../runtime/approvals/limits.js';
import type { Problem } from '../../../schema/problems.js';
import { resolver } from '../../../schema/references.js';
import { type Html, visible } from '../html.js';
import type { Person } from '../person.js';
import { switchAccount } from '../sign-in.js';
import type { Visit } from '../visit.js';
import { editor } from './editor.js';
import { type Field, fieldsOf, readEdit } from './fields.js';
import { approvalsOf } from './list.js';
import { reviewerOf } from './reviewer.js';
import { APPROVAL_STYLE } from './style.js';
import { members } from './values.js';
import { BOUND_NOTE, exactArguments, overview, STATES, toolOf } from './view.js';

interface Review {
  visit: Visit;
  approval: Approval;
  person: Person;
  form?: URLSearchParams;
  /** While the arguments are being edited. */
  fields?: Field[];
}

const TOO_LATE = html`<p class="error" role="alert">Your choice changed nothing, because this call was no longer waiting for it. This is how it stands.</p>`;

export async function approvalPage(visit: Visit, id: string, isEditing: boolean): Promise<Response> {
  const approval = await (await approvalsOf(visit)).find(id);
  if (!approval)
    return visit.tell(404, 'Nothing to approve', 'This link is incomplete or too old. Ask the assistant to try again.');
  const person = await reviewerOf(visit, approval);
  if (person instanceof Response) return person;
  if (!mayDecide(person, approval)) {
    const text = html`<h1>You cannot approve this</h1><p>You are signed in as <strong>${visible(person.name)}</strong>. The call is for another organization, or your role does not cover it.</p>`;
    return visit.show(403, 'You cannot approve this', html`${text}${visit.form(html`${switchAccount(visit)}`)}`);
  }

  const { catalog } = visit.server;
  const tool = isEditing && approval.kind === 'proposal' ? toolOf(catalog, approval) : undefined;
  const fields = tool && fieldsOf(approval.input, [tool.input], resolver(tool.input, catalog.schemas));
  const review = { visit, approval, person, fields, form: await visit.posted() };
  return review.form?.has('decision') ? decide(review, review.form) : show(review);
}

async function decide(review: Review, form: URLSearchParams): Promise<Response> {
  const { visit, approval, person, fields } = review;
  const approvals = await approvalsOf(visit);
  const by = { person, requestId: visit.arrival.id, site: visit.site };
  const [decision, reason] = [form.get('decision'), form.get('reason')?.replaceAll('\r\n', '\n')];
  const edit = fields && readEdit(approval.input, fields, form);

  let now: Approval | Failure = approval;
  if (decision === 'deny') now = await approvals.refuse(approval.id, by, reason);
  else if (decision === 'withdraw') now = await approvals.withdraw(approval.id, by, reason);
  // No password was asked for unless it was pending when it was read.
  else if (decision === 'allow' && approval.status === 'pending') {
    if (edit?.problems.length) return show(review, 422, edit.problems);
    now = await approvals.approve(approval.id, by, edit?.edited);
  }
  if (now instanceof Failure) {
    const { problems, connectUrl } = now.details;
    const said = connectUrl
      ? html`This call needs an account that is not connected. <a href="${connectUrl}" target="_blank" rel="noreferrer">Connect it</a>, and then approve again.`
      : now.message;
    const current = { ...review, approval: (await approvals.find(approval.id)) ?? approval };
    return show(current, now.status, problems, !problems && html`<p class="error" role="alert">${said}</p>`);
  }
  // Another tab may have approved other values.
  const isOwn =
    now.decidedBy?.account === person.account &&
    !edit?.problems.length &&
    (await approvals.isApprovedAs(now, edit?.edited));
  const isStopped = now.status === 'refused' || now.status === 'withdrawn';
  const isAsChosen = decision === 'allow' ? !isStopped && isOwn : isStopped;
  return isAsChosen ? visit.redirect(visit.url) : show({ ...review, approval: now }, 409, [], TOO_LATE);
}

async function show(review: Review, status = 200, problems: readonly Problem[] = [], alert: Html | false = false) {
  const { visit, approval, person } = review;
  const body = html`${alert}${overview(visit.server.catalog, approval, person)}${choices(review, problems)}`;
  const corner = html`<bdi>${visible(person.name)}</bdi>`;
  const look = { style: APPROVAL_STYLE, isWide: true, corner };
  const response = await visit.show(status, STATES[approval.status][0], body, look);
  if (approval.status === 'running') response.headers.set('refresh', `1; url=${visit.url}`);
  return response;
}

function choices({ visit, approval, form, fields }: Review, problems: readonly Problem[]): Html {
  const { status, kind, bound } = approval;
  if (status !== 'pending') {
    const withdraw = html`<div class="actions"><button class="danger" name="decision" value="withdraw">Withdraw</button></div>`;
    return html`
      ${exactArguments(approval)}${status === 'approved' && visit.form(withdraw)}
      ${visit.accountUrl && html`<p><a href="${visit.accountUrl}">Your account</a></p>`}`;
  }
  const effect = html`<p class="soft">${kind === 'proposal' ? 'If you approve, it runs at once, in your name.' : 'If you approve, it can run once, with exactly these arguments.'}</p>`;
  if (fields)
    return visit.form(html`
      <h2>Edit the arguments</h2>
      ${editor(fields, form, problems)}${members(bound, () => BOUND_NOTE)}${effect}
      <div class="actions sticky">
        <button name="decision" value="allow" class="main">Approve with edits</button>
        <a class="button" href="${visit.url}">Cancel</a>
      </div>`);
  return html`
    ${exactArguments(approval)}${effect}
    ${visit.form(html`
      <label class="field">Reason, if you refuse <small>Optional. The assistant is told it.</small>
        <textarea name="reason" rows="2" maxlength="${MAX_REASON_LENGTH}">\n${form?.get('reason')}</textarea>
      </label>
      <div class="actions">
        <button name="decision" value="allow" class="main">Approve</button>
        ${kind === 'proposal' && html`<a class="button" href="${visit.url}?edit">Edit</a>`}
        <button name="decision" value="deny" class="danger">Refuse</button>
      </div>`)}`;
}
