import { EACH, type Step, stepsOf } from '../base/data-path.js';
import { Failure } from '../base/failures.js';
import { valueAt } from '../base/json.js';
import { notSetUp } from '../outbound/failures.js';
import { Bytes } from '../outbound/replies.js';

/** An item that lacks the rest of the path gives `null`, so that the others keep their places. */
function follow(value: unknown, [step, ...rest]: Step[]): unknown {
  if (step === undefined || value === null || value === undefined) return value;
  if (step !== EACH) return follow(valueAt(value, [step]), rest);
  return Array.isArray(value) ? value.map((item) => follow(item, rest) ?? null) : undefined;
}

/** Makes the function that gives that part of a reply. */
export function picker(dataPath: string): (reply: unknown) => unknown {
  const steps = stepsOf(dataPath);
  // A catalog may have been compiled by a release that took any text for a path.
  if (!steps) throw notSetUp('its dataPath is not a path');
  return (reply) => {
    const found = follow(reply, steps);
    if (found !== undefined) return found;
    throw new Failure('upstream_error', `The reply has nothing at ${dataPath}.`, {
      outside: reply instanceof Bytes ? undefined : JSON.stringify(reply),
    });
  };
}
