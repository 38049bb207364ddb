// What an approval's page and its row in a list say of it.
import { html } from 'hono/html';
import { canonicalJson, getOwn } from '../../../base/json.js';
import type { Catalog } from '../../../catalog/model.js';
import type { Approval, ApprovalStatus } from '../../../runtime/approvals/approval.js';
import { type Html, relativeTime, visible } from '../html.js';
import { consoleCredentialOf, type Person } from '../person.js';
import { headline, members, passage, preview, quoted, shown } from './values.js';

export const STATES: Record<ApprovalStatus, [title: string, tone: string, text: string]> = {
  pending: ['Approve this call?', '', ''],
  approved: ['Approved', 'success', 'Tell the assistant to try again. The call can run once, within ten minutes.'],
  used: ['Approved and used', 'success', 'The call was repeated, and has used this approval.'],
  withdrawn: ['Withdrawn', 'warning', 'The approval was taken back, so the call will not run.'],
  refused: ['Refused', 'warning', 'The call will not run.'],
  expired: ['Expired', 'warning', 'Its time ran out, and the call did not run. The assistant can ask again.'],
  outdated: [
    'Out of date',
    'warning',
    'The tool has changed or gone, so the call will not run. The assistant can ask again.',
  ],
  running: ['Running', 'success', 'The call was approved and is running. This page will show how it ends.'],
  done: ['Done', 'success', 'The call was approved, and has run.'],
  failed: ['Failed', 'error', 'The call was approved, but it failed. It will not run again.'],
  unknown: [
    'Outcome unknown',
    'error',
    'The call started, but whether it had its effect is not known. It will not run again: check what happened.',
  ],
};

export const toolOf = ({ tools }: Catalog, approval: Approval) => tools.find(({ name }) => name === approval.tool);

/** Today's summary may not describe a call that is out of date. */
export function summary(catalog: Catalog, approval: Approval): Html {
  const { edited, input, bound, status } = approval;
  const tool = status === 'outdated' ? undefined : toolOf(catalog, approval);
  return tool ? headline(tool, { ...(edited ?? input), ...bound }, catalog.schemas) : html`${approval.tool}`;
}

/** A row of a list. Without a summary, only its arguments tell a call from others of its tool. */
export function listed(catalog: Catalog, approval: Approval): Html {
  const hasSummary = approval.status !== 'outdated' && toolOf(catalog, approval)?.summary !== undefined;
  return html`${summary(catalog, approval)}${!hasSummary && preview(approval.edited ?? approval.input)}`;
}

export function asker({ askedBy, subject, credentialId }: Approval, person: Person): Html {
  const { application, key } = askedBy;
  const isReader = subject === person.subject;
  const who = html`<bdi>${visible(askedBy.person ?? (isReader ? person.name : subject))}</bdi>${isReader && ' (you)'}`;
  if (key !== undefined) {
    const named = key ? html`the API key ${quoted(key)}` : html`the API key <code>${credentialId}</code>`;
    return subject === credentialId ? named : html`${who}, through ${named}`;
  }
  if (credentialId === consoleCredentialOf({ ...person, subject })) return html`${who}, in the console`;
  return application === undefined ? who : html`${who}, through ${quoted(application)}`;
}

/** The state, what will happen or has, and who has had a part in it. */
export function overview(catalog: Catalog, approval: Approval, person: Person): Html {
  const { status, decidedBy, decidedAt, reason, error, result } = approval;
  const [title, tone, text] = STATES[status];
  const tool = toolOf(catalog, approval);
  const verb = status === 'refused' ? 'Refused' : status === 'withdrawn' ? 'Withdrawn' : 'Approved';
  return html`
    <h1>${title}</h1>
    ${text && html`<p class="${tone}" role="status">${text}</p>`}
    <p class="headline">${summary(catalog, approval)}</p>
    ${status === 'pending' && tool?.destructive && html`<p class="warning">This may destroy data.</p>`}
    <dl>
      <dt>Asked by</dt><dd>${asker(approval, person)}, ${relativeTime(approval.askedAt)}</dd>
      <dt>Organization</dt><dd>${approval.org}</dd>
      <dt>Tool</dt><dd><code>${approval.tool}</code></dd>
      ${decidedBy && html`<dt>${verb} by</dt><dd><bdi>${visible(decidedBy.name)}</bdi>${decidedAt && html`, ${relativeTime(decidedAt)}`}</dd>`}
      ${(status === 'pending' || status === 'approved') && html`<dt>Expires</dt><dd>${relativeTime(approval.expiresAt)}</dd>`}
    </dl>
    ${reason && html`<h2>Reason</h2>${passage(reason)}`}
    ${error && html`<h2>What went wrong</h2>${passage(error.message)}`}
    ${result !== undefined && html`<h2>Result</h2>${shown(result)}`}`;
}

export const BOUND_NOTE = 'Set by the server';

export function exactArguments({ input, edited, bound }: Approval): Html {
  const all = { ...(edited ?? input), ...bound };
  const isEdited = (key: string) => canonicalJson([getOwn(all, key)]) !== canonicalJson([getOwn(input, key)]);
  const noteOf = (key: string) => (Object.hasOwn(bound, key) ? BOUND_NOTE : isEdited(key) && 'Edited');
  if (Object.keys({ ...all, ...input }).length === 0) return html`<p class="soft">The call has no arguments.</p>`;
  return html`
    <h2>Arguments</h2>
    ${members(all, noteOf)}
    ${edited && html`<details><summary>As they were proposed</summary>${members(input)}</details>`}
    <details><summary>As JSON</summary><pre>${visible(JSON.stringify(all, null, 2))}</pre></details>`;
}
