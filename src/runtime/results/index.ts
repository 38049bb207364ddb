// What a model is given of an outcome. The result itself stays whole, for programs.
import type { Eventually } from '../../base/eventually.js';
import { Failure, INVALID_ARGUMENTS } from '../../base/failures.js';
import { inSlices } from '../../base/steps.js';
import { type Catalog, DEFAULT_MAX_RESULT_CHARS, type Tool } from '../../catalog/model.js';
import type { Call, Outcome } from '../call.js';
import { escapeFenceMarkers, FENCE_LENGTH, fence, MAX_ESCAPE_LENGTH } from '../fence.js';
import { keyInArguments } from '../keyed-call.js';
import { errorsText } from '../partial-errors.js';
import type { Success } from '../served-tool.js';
import { attachmentsOf, lengthOf } from './attachments.js';
import { shortened } from './failure.js';
import { mayHoldFile } from './files.js';
import type { Remedy } from './note.js';
import { pickProblem } from './pick.js';

export function limitOf(tool: Tool | undefined, catalog: Catalog): number {
  return tool?.maxResultChars ?? catalog.maxResultChars ?? DEFAULT_MAX_RESULT_CHARS;
}

/** Asked before the tool runs. */
export function refusePick({ pick }: Call): Failure | undefined {
  const flaw = pick && pickProblem(pick);
  return flaw ? new Failure('unprocessable', INVALID_ARGUMENTS + flaw) : undefined;
}

/** The outcome itself if a model may be given it as it is, and else one with `shown`, or with a shorter message. */
export function fitOutcome(outcome: Outcome, call: Call, catalog: Catalog, tool?: Tool): Eventually<Outcome> {
  if (outcome instanceof Failure) return shortened(outcome, limitOf(tool, catalog));
  if (call.isWhole) return outcome;
  const { json, blocks } = outcome;
  const limit = limitOf(outcome.tool, catalog);
  if (!blocks && !call.pick && !call.offset && fits(json, outcome.tool, limit)) return outcome;

  const { pick = [], offset = 0 } = call;
  const attachments = attachmentsOf(blocks ?? [], call.surface === 'mcp');
  const isWhole = pick.length === 0 && offset === 0 && !attachments.some((it) => mayHoldFile(it.resource.text));
  if (isWhole && fits(json, outcome.tool, limit - lengthOf(attachments))) return outcome;
  const request = { limit, pick, offset, attachments, remedy: remedyFor(call, outcome.tool) };
  return import('./fit.js').then(({ fitted }) => inSlices(fitted(outcome, catalog, request)));
}

function fits(json: string, { trusted }: Tool, limit: number): boolean {
  const room = trusted ? limit : limit - FENCE_LENGTH;
  if (
    json.length * MAX_ESCAPE_LENGTH > room &&
    (json.length > room || (!trusted && escapeFenceMarkers(json).length > room))
  )
    return false;
  return !mayHoldFile(json);
}

function remedyFor(call: Call, tool: Tool): Remedy {
  if (call.metaTool) return tool.class === 'read' ? 'narrow' : 'less';
  if (tool.class === 'read') return call.mode === 'search' ? 'read' : call.mode === 'code' ? 'script' : 'narrow';
  // A model cannot repeat a key that its client made up and sent as a header. With an offset, the key has been repeated.
  const canRepeat = keyInArguments(call.arguments) || (call.idempotencyKey && call.offset);
  return call.mode === 'search' && canRepeat ? 'replay' : 'done';
}

/** `result_text`, for a success that has been through `fitOutcome`. */
export function textForModel(success: Success): string {
  const shown = success.shown ?? success;
  return (success.tool.trusted ? shown.json : fence(shown.json)) + errorsText(shown) + (success.shown?.note ?? '');
}
