import { isObject, type JsonObject } from '../../base/json.js';
import { showPath } from '../../base/words.js';
import type { SchemaObject } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { type Findings, type Place, within } from '../diagnostics.js';
import projectFormat from '../format/project.schema.json' with { type: 'json' };
import toolFormat from '../format/tool.schema.json' with { type: 'json' };

const FORMATS = {
  project: new Validator(projectFormat as object as SchemaObject),
  tool: new Validator(toolFormat as object as SchemaObject),
};

/**
 * Holds a definition to the published format, and gives it back without the keys whose values are malformed, so that
 * later checks can trust what is left and still find their own mistakes in the same run.
 */
export function checkShape(kind: keyof typeof FORMATS, written: unknown, place: Place, findings: Findings): JsonObject {
  const sound = isObject(written) ? { ...written } : {};
  for (const { path, message, keyword, known, description } of FORMATS[kind].problems(written ?? null)) {
    const at = within(place, ...path);
    const hint = description ?? "See the format's JSON Schema, which editors can apply as you type.";
    if (known) findings.report('unknown-key', at, String(path.at(-1)), known);
    else if (keyword === 'required') findings.report('missing-key', at, showPath(path), hint);
    else findings.report('invalid-value', at, `${showPath(path) || 'The definition'} ${message}.`, hint);
    if (!known || path.length === 1) delete sound[String(path[0])];
  }
  return sound;
}
