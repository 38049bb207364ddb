// Makes the checks of prepared schemas. Compiling one takes as long as interpreting it for about a thousand values, and a
// single reply can reach hundreds of schemas. So each is interpreted at first, and compiled once it has been used much.
import { lazy } from '../base/lazy.js';
import { createAjv, type Link } from './ajv.js';
import { deferCompile } from './deferred.js';
import { type Interpreting, interpret } from './interpreter.js';
import { DECLARING, fixedKeys } from './prepare.js';
import { type Check, interpreted, isBranching, memoized, withCallLimit } from './reference-cost.js';
import type { Resolve } from './references.js';
import { isSchemaObject, type Schema } from './schema.js';
import { walkSchema } from './walk.js';

const USES_BEFORE_COMPILING = 1000;
/** One with more subschemas would hold up the thread for too long, so it is compiled part by part. */
const MAX_SUBSCHEMAS_TO_COMPILE = 200;
/** The schemas of one tool fall due together. Compiling them gets one part in this many of the thread. */
const COMPILE_TIME_DIVISOR = 4;
/** Interpreting takes several stack frames for each subschema, so the deeper levels of a value get compiled code. */
const MAX_INTERPRETED_DEPTH = 100;

let nextCompileAt = 0;

function sizeOf(schema: Schema): number {
  let size = 0;
  walkSchema(schema, () => size++);
  return size;
}

/** Gives the function that makes a prepared schema's check. Without `allErrors`, a check stops at its first error. */
export function createChecks(allErrors: boolean, resolve: Resolve): (schema: Schema) => Check {
  const ajv = lazy(() => createAjv(allErrors, { resolve, linkTo, accepts: (value, part) => checkOf(part)(value) }));
  const context: Interpreting = {
    allErrors,
    subschema: (schema) => tiersOf(schema).check,
    reference: (ref) => linkTo(ref, false),
  };

  const tiers = new Map<Schema, { check: Check; compile(): Check }>();
  function tiersOf(schema: Schema) {
    const known = tiers.get(schema);
    if (known) return known;
    const errorsIn = interpret(schema, context);
    let compiled: Check | undefined;
    let usesLeft = USES_BEFORE_COMPILING;
    const compile = () => (compiled ??= ajv()(schema));

    function compileIfDue(): void {
      const began = performance.now();
      if (began < nextCompileAt) return;
      if (sizeOf(schema) > MAX_SUBSCHEMAS_TO_COMPILE) usesLeft = Number.POSITIVE_INFINITY;
      else compile();
      nextCompileAt = began + (performance.now() - began) * COMPILE_TIME_DIVISOR;
    }

    const check: Check = (data) => {
      if (!compiled && --usesLeft < 0) compileIfDue();
      if (compiled || !errorsIn || interpreted.depth >= MAX_INTERPRETED_DEPTH) {
        const validate = compiled ?? compile();
        const isValid = validate(data);
        check.errors = validate.errors;
        return isValid;
      }
      interpreted.depth++;
      check.errors = errorsIn(data);
      interpreted.depth--;
      return check.errors.length === 0;
    };
    const made = { check, compile };
    tiers.set(schema, made);
    return made;
  }

  function checkOf(schema: Schema): Check {
    const { check, compile } = tiersOf(schema);
    deferCompile(compile);
    return check;
  }

  const links = { plain: new Map<string, Link>(), withKeys: new Map<string, Link>() };
  function linkTo(ref: string, needsKeys: boolean): Link {
    const made = needsKeys ? links.withKeys : links.plain;
    const known = made.get(ref);
    if (known) return known;
    const target = resolve(ref) ?? true;
    const keys = needsKeys ? fixedKeys(target, resolve) : {};
    const finish = deferCompile(
      lazy(() => {
        // Only compiled code tells which keys it has evaluated.
        const check = isSchemaObject(target) && !keys ? ajv()({ ...target, ...DECLARING }, true) : checkOf(target);
        link.check = allErrors ? withCallLimit(check) : isBranching(target) ? memoized(check) : check;
        return link;
      }),
    );
    const link: Link = {
      keys,
      check(data) {
        finish();
        return link.check(data);
      },
    };
    made.set(ref, link);
    return link;
  }

  return checkOf;
}
