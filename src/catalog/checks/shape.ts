import { isObject, type JsonObject } from '../../base/json.js';
import { showPath } from '../../base/words.js';
import type { Validator } from '../../schema/validator.js';
import { type Findings, type Place, within } from '../diagnostics.js';

/**
 * Holds a definition to the published format, and gives it back without the keys whose values are malformed, so that
 * later checks can trust what is left and still find their own mistakes in the same run.
 */
export function checkShape(format: Validator, written: unknown, place: Place, findings: Findings): JsonObject {
  const sound = isObject(written) ? { ...written } : {};
  for (const { path, message, keyword, known, description } of format.problems(written ?? null)) {
    const at = within(place, ...path);
    const hint = description ?? "See the format's JSON Schema, which editors can apply as you type.";
    if (known) findings.report('unknown-key', at, String(path.at(-1)), known);
    else if (keyword === 'required') findings.report('missing-key', at, showPath(path), hint);
    else findings.report('invalid-value', at, `${showPath(path) || 'The definition'} ${message}.`, hint);
    if (!known || path.length === 1) delete sound[String(path[0])];
  }
  return sound;
}
