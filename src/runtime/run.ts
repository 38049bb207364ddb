import { asFailure, Failure } from '../base/failures.js';
import type { JsonObject } from '../base/json.js';
import { Effects } from '../outbound/effects.js';
import type { Call, Outcome } from './call.js';
import { CallContext } from './context.js';
import { INTERNAL_ERROR } from './internal-errors.js';
import { beforeResult, withinResult } from './scheduling.js';
import type { ServedTool } from './served-tool.js';
import { Timeout } from './timeout.js';
import { withVerdict } from './verdict.js';

const TOO_LATE = new Failure('timeout', 'The tool that called it had no time left.', { verdict: 'not_done' });

/** Runs a call that has been admitted, within its tool's timeout. Never rejects. */
export function runTool(served: ServedTool, input: JsonObject, call: Call, context: CallContext): Promise<Outcome> {
  const tool = served.definition;
  const effects = tool.class === 'read' ? undefined : new Effects();
  context.effects = effects;
  const now = Date.now();
  const timeoutMs = call.outer ? Math.min(tool.timeoutMs, call.outer.deadline - now) : tool.timeoutMs;
  if (timeoutMs <= 0) return Promise.resolve(TOO_LATE);
  context.deadline = now + timeoutMs;
  return new Promise((resolve) => {
    const finish = (outcome: Outcome) => {
      timeout.clear();
      effects?.close();
      const recorded = effects?.verdict;
      if (!recorded || !(outcome instanceof Failure)) return resolve(outcome);
      // What a handler does cannot be seen, so its word is taken.
      resolve(withVerdict(outcome, recorded === 'unknown' ? (outcome.details.verdict ?? recorded) : recorded));
    };
    const timeout = new Timeout(timeoutMs, () => {
      const failure = new Failure('timeout', `The tool did not finish within ${timeoutMs / 1000} s.`);
      finish(failure);
      CallContext.abort(context, new DOMException(failure.message, 'TimeoutError'));
    });
    const pace = {
      beforeResult() {
        // The wait for a turn to write the result out is not the tool's time.
        timeout.clear();
        return beforeResult(call, tool);
      },
      pause: (size: number) => withinResult(call, tool, size),
    };
    served.run(input, context, pace, call.surface === 'approval').then(finish, (error) => {
      call.ranUnder = CallContext.keyOf(context);
      const failure = handlerFailure(error, call, context);
      const work = effects?.verdict === 'unknown' && CallContext.workOf(context);
      return work ? work.then((it) => it.judge(failure)).then(finish, () => finish(INTERNAL_ERROR)) : finish(failure);
    });
  });
}

function handlerFailure(error: unknown, call: Call, context: CallContext): Failure {
  const failure = asFailure(error);
  if (failure) return failure;
  if (call.isCancelled && call.abort) context.log.info('The call was cancelled', { error });
  else context.log.error('The tool failed', { error });
  return INTERNAL_ERROR;
}
