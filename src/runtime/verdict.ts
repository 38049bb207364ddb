// A call ends as done, not done or unknown. That decides a failure's status and words, and what becomes of the call's key.
import { Failure, type Verdict } from '../base/failures.js';

const WORDS: Record<Verdict, string> = {
  done: ' The call itself was carried out: do not repeat it.',
  not_done: ' Nothing was done.',
  unknown: ' It may still have happened: check before repeating it.',
  partial: ' It had started writes, which are listed last: do not repeat those.',
};

const HEADINGS = {
  done: 'Writes that took effect',
  partial: 'Writes that took effect in part',
  unknown: 'Writes whose outcome is unknown, to check before repeating',
};

/** Of a write that took effect, or may have. */
export type WriteVerdict = keyof typeof HEADINGS;

/** The statuses that do not tell a client that nothing was done. */
const INCONCLUSIVE = [500, 502, 504];

/** The failure of a call that could have had an effect, as its caller is told. */
export function withVerdict({ code, status, message, details }: Failure, verdict: Verdict): Failure {
  const isInconclusive = INCONCLUSIVE.includes(status);
  // A quotation starts on a line of its own, and toolc's words stay outside it.
  const told = isInconclusive || verdict !== 'not_done' ? message.replace(/$/m, WORDS[verdict]) : message;
  if (verdict === 'not_done') return new Failure(code, told, { ...details, verdict });
  const fallback = verdict === 'done' ? 'internal_error' : 'upstream_error';
  return new Failure(isInconclusive ? code : fallback, told, { verdict });
}

/**
 * The failure of one of a handler's steps, as it is if the handler lets it through. A refusal says that nothing was done,
 * as a `ToolError` does. Any other failure says nothing of what the handler did before.
 */
export function asHandlerFailure({ code, status, message, details }: Failure): Failure {
  const { verdict, problems: _, ...rest } = details;
  const told = verdict ? message.replace(WORDS[verdict], '') : message;
  return new Failure(code, told, INCONCLUSIVE.includes(status) ? rest : { ...rest, verdict: 'not_done' });
}

/** Whether the call that failed had its effect. An earlier one with its key that is still under way may yet have it. */
export function verdictOf({ code, details }: Failure): Verdict {
  return code === 'tool_call_in_progress' ? 'unknown' : (details.verdict ?? 'not_done');
}

/** What happens to the call's idempotency key: a retry gets the same answer, may run again, or is blocked. */
export function keyActionOf(outcome: { json: string } | Failure): 'replay' | 'release' | 'block' {
  if (!(outcome instanceof Failure)) return 'replay';
  const { verdict = 'not_done', isRefusal } = outcome.details;
  if (verdict === 'unknown') return 'block';
  return verdict !== 'not_done' || isRefusal ? 'replay' : 'release';
}

/** The lines that end the message of a script or a handler which has made writes. `named` gives those of one verdict. */
export function listWrites(named: (verdict: WriteVerdict) => string[]): string {
  const lines = Object.entries(HEADINGS).map(([verdict, heading]) => {
    const names = named(verdict as WriteVerdict);
    return names.length > 0 ? `\n${heading}: ${names.join('; ')}.` : '';
  });
  return lines.join('');
}
