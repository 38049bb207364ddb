// Ajv tries each branch of a union in full, so a recursive one costs time and memory exponential in a value's depth.
// The function that it compiles for each referenced schema is wrapped in one of these two, which keep that in bounds.
import type { ValidateFunction } from 'ajv/dist/2020.js';

type Check = (data: unknown, context: unknown) => boolean;
export type Wrap = (check: Check) => Check;

type Verdict = Pick<ValidateFunction, 'errors' | 'evaluated'> & { isValid: boolean };

/** Small values are checked sooner without remembering anything. */
const FREE_CALLS = 2000;
const MOST_CALLS_TO_EXPLAIN = 20_000;

let calls = 0;
let verdicts: Map<Check, Map<unknown, Verdict>> | undefined;

export class TooComplex extends Error {}

/** Runs one validation, with nothing remembered from another. */
export function afresh<T>(validate: () => T): T {
  calls = 0;
  // One that was ended for taking too long did not get to clear up.
  verdicts = undefined;
  try {
    return validate();
  } finally {
    verdicts = undefined;
  }
}

/** For judging: each value is checked once against each schema, and only the last error is kept. */
export const remembering: Wrap = (check) => {
  const wrapped = ((data, context) => {
    if (++calls > FREE_CALLS) verdicts ??= new Map();
    const known = verdicts?.get(check)?.get(data);
    if (known) {
      wrapped.errors = known.errors?.slice();
      if (wrapped.evaluated) Object.assign(wrapped.evaluated, copyOf(known.evaluated));
      return known.isValid;
    }
    const isValid = check(data, context);
    if (!isValid) wrapped.errors = wrapped.errors?.slice(-1);
    if (verdicts) {
      const { errors, evaluated } = wrapped;
      const verdict = { isValid, errors: errors?.slice(), evaluated: copyOf(evaluated) };
      verdicts.set(check, (verdicts.get(check) ?? new Map()).set(data, verdict));
    }
    return isValid;
  }) as Check & Pick<ValidateFunction, 'errors' | 'evaluated'>;
  return wrapped;
};

/** Ajv notes here which keys a check has seen, for `unevaluatedProperties`, and its callers add to that in place. */
function copyOf(evaluated: Verdict['evaluated']): Verdict['evaluated'] {
  return (
    evaluated && { ...evaluated, props: typeof evaluated.props === 'object' ? { ...evaluated.props } : evaluated.props }
  );
}

/** For explaining, which keeps every error: it gives up where there would be too many. */
export const rationed: Wrap = (check) => (data, context) => {
  if (++calls > MOST_CALLS_TO_EXPLAIN) throw new TooComplex();
  const isValid = check(data, context);
  // Ajv copies its whole list of errors for each reference that fails.
  if (!isValid) calls += 20;
  return isValid;
};
