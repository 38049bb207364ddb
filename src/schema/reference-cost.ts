// Ajv tries each branch of a union in full, so a recursive one costs time and memory exponential in a value's depth.
// The check of each referenced schema is wrapped in `memoized` or `withCallLimit`, which keep that in bounds.
import type { SchemaError } from './problems.js';
import { walkSchema } from './walk.js';

/** A compiled schema. Its fields tell of its last call. */
export interface Check {
  (data: unknown): boolean;
  errors?: SchemaError[] | null;
  /** The keys that it has seen, for `unevaluatedProperties`. Its callers add to them in place. */
  evaluated?: { props?: object | true };
}

type Verdict = Pick<Check, 'errors' | 'evaluated'> & { isValid: boolean };

/** Small values are checked sooner without remembering anything. */
const FREE_CALLS = 2000;
const MAX_CALLS_TO_EXPLAIN = 20_000;

let calls = 0;
let verdicts: Map<Check, Map<unknown, Verdict>> | undefined;

/** How many interpreted checks of the validation under way are running, one inside another. */
export const interpreted = { depth: 0 };

export class SchemaTooComplexError extends Error {}

/** Runs one validation, with nothing remembered from another. */
export function withFreshMemo<T>(validate: () => T): T {
  calls = 0;
  interpreted.depth = 0;
  // One that was ended for taking too long did not get to clear up.
  verdicts = undefined;
  try {
    return validate();
  } finally {
    verdicts = undefined;
  }
}

const BRANCHING = [
  'anyOf',
  'oneOf',
  'allOf',
  'if',
  'not',
  'contains',
  'dependentSchemas',
  'patternProperties',
  'unevaluatedItems',
];

/** Whether a schema checks one value against several others, which is what can multiply the work. */
export function isBranching(schema: unknown): boolean {
  let found = false;
  walkSchema(schema, (node) => {
    found ||=
      BRANCHING.some((keyword) => keyword in node) || ('$ref' in node && ('properties' in node || 'items' in node));
  });
  return found;
}

/** For judging: each value is checked once against each schema, and only the last error is kept. */
export function memoized(check: Check): Check {
  const wrapped: Check = (data) => {
    if (++calls > FREE_CALLS) verdicts ??= new Map();
    const known = verdicts?.get(check)?.get(data);
    if (known) {
      wrapped.errors = known.errors;
      wrapped.evaluated = copyOf(known.evaluated);
      return known.isValid;
    }
    const isValid = check(data);
    const errors = isValid ? null : check.errors?.slice(-1);
    wrapped.errors = errors;
    wrapped.evaluated = check.evaluated;
    verdicts?.set(
      check,
      (verdicts.get(check) ?? new Map()).set(data, { isValid, errors, evaluated: copyOf(check.evaluated) }),
    );
    return isValid;
  };
  return wrapped;
}

function copyOf({ props }: Check['evaluated'] = {}): Check['evaluated'] {
  return {
    props: typeof props === 'object' ? Object.assign(Object.create(Object.getPrototypeOf(props)), props) : props,
  };
}

/** For explaining, which keeps every error: it gives up where there would be too many. */
export function withCallLimit(check: Check): Check {
  const wrapped: Check = (data) => {
    if (++calls > MAX_CALLS_TO_EXPLAIN) throw new SchemaTooComplexError();
    const isValid = check(data);
    // Putting a failure into words costs more than finding it.
    if (!isValid) calls += 20;
    wrapped.errors = check.errors;
    return isValid;
  };
  wrapped.evaluated = check.evaluated;
  return wrapped;
}
