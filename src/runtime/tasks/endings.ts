// How a task ends if its tool does not end it.
import { Failure, type Verdict } from '../../base/failures.js';
import type { Tool } from '../../catalog/model.js';
import { withVerdict } from '../verdict.js';

const judged = (failure: Failure, tool: Tool, verdict: Verdict) =>
  tool.class === 'read' ? failure : withVerdict(failure, verdict);

const cutShort = (cause: string) => (tool: Tool) =>
  judged(
    new Failure('internal_error', `The task's outcome is unknown: ${cause}. It will not run again.`),
    tool,
    'unknown',
  );

export const lost = cutShort('the process that ran it was lost');
export const stopped = cutShort('the server stopped before it had ended');

export function cancelled(tool: Tool, verdict: Verdict = 'unknown'): Failure {
  const failure = new Failure('cancelled', 'The task was cancelled.');
  const { message, details } = judged(failure, tool, verdict);
  return new Failure(failure.code, message, details);
}
