// A task's row: how it starts, and what it tells a caller.

import { DAY_MS } from '../../base/time.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { IDEMPOTENCY_ARGUMENT } from '../../catalog/model.js';
import type { Clock } from '../../store/clock.js';
import type { TaskRow } from '../../store/tasks.js';
import type { InputRequest } from '../asking/asker.js';
import type { Call } from '../call.js';
import type { Caller } from '../caller.js';
import type { Surface } from '../gate.js';
import { digest, keyInArguments } from '../keyed-call.js';
import { fitOutcome } from '../results/index.js';
import type { ServedTool } from '../served-tool.js';
import { readOutcome } from '../stored-outcome.js';
import { LEASE_MS } from './limits.js';
import { type Permissions, permissionsOf, stillHolds } from './permissions.js';
import type { TaskState } from './task.js';

/** What decides how the result is shown, and to whom. The arguments are not kept, since nothing is run from the store. */
interface View extends Pick<Call, 'mode' | 'pick' | 'offset' | 'requestId'> {
  key?: string;
  isDirect: boolean;
  reach: Permissions;
}

/** One credential may serve many subjects, and one subject's credentials may differ in what they are bound to. */
const ownerOf = ({ org, credentialId, subject }: Caller) => digest(JSON.stringify([org, credentialId, subject]));

/** Whether `caller` started the task, and has lost nothing since that it may have used. */
export function belongsTo(row: TaskRow, caller: Caller, tool: Tool): boolean {
  return row.owner === ownerOf(caller) && stillHolds(caller, tool, (JSON.parse(row.view) as View).reach);
}

export function viewOf({ caller, mode, pick, offset, requestId, indirect, arguments: sent }: Call, tool: Tool): string {
  const reach = permissionsOf(caller, tool);
  return JSON.stringify({
    mode,
    pick,
    offset,
    requestId,
    key: keyInArguments(sent),
    isDirect: !indirect,
    reach,
  } satisfies View);
}

export function newRow(id: string, call: Call, view: string, tool: Tool, clock: Clock): TaskRow {
  const now = clock.now();
  return {
    id,
    org: digest(call.caller.org),
    owner: ownerOf(call.caller),
    tool: tool.name,
    surface: call.surface,
    view,
    status: 'working',
    progress: null,
    questions: '{}',
    answers: '{}',
    outcome: null,
    created_at: now,
    updated_at: now,
    lease_until: now + LEASE_MS,
    expires_at: clock.latest() + tool.timeoutMs + DAY_MS,
  };
}

/** The columns of a task that has just ended. */
export function endingAt(clock: Clock): Partial<TaskRow> {
  return { questions: '{}', answers: '{}', updated_at: clock.now(), expires_at: clock.latest() + DAY_MS };
}

export function openQuestions({ questions, answers }: TaskRow): [key: string, request: InputRequest][] {
  const answered = JSON.parse(answers);
  return Object.entries<InputRequest>(JSON.parse(questions)).filter(([key]) => !Object.hasOwn(answered, key));
}

export async function stateOf(row: TaskRow, served: ServedTool, caller: Caller, catalog: Catalog): Promise<TaskState> {
  const { key, isDirect, reach: _, ...shown }: View = JSON.parse(row.view);
  const tool = served.definition;
  const surface = row.surface as Surface;
  const open = openQuestions(row);
  let outcome = row.outcome === null ? undefined : readOutcome(row.outcome, served);
  if (outcome && surface !== 'actions') {
    const sent = { [IDEMPOTENCY_ARGUMENT]: key };
    const call: Call = { ...shown, caller, surface, name: tool.name, arguments: sent };
    outcome = await fitOutcome(outcome, call, catalog, tool);
  }
  return {
    id: row.id,
    tool,
    requestId: shown.requestId,
    surface,
    isDirect,
    status: open.length > 0 ? 'input_required' : row.status,
    createdAt: row.created_at,
    updatedAt: row.updated_at,
    expiresAt: row.expires_at,
    progress: row.progress === null ? undefined : JSON.parse(row.progress),
    requests: open.length > 0 ? Object.fromEntries(open) : undefined,
    outcome,
  };
}
