import { canonicalJson } from '../../base/json.js';
import type { Problem } from '../../schema/problems.js';
import { type Resolve, SHARED } from '../../schema/references.js';
import { ASSERTIONS, isSchemaObject, type Schema } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { mapSubschemas } from '../../schema/walk.js';

const OF_PARTS = /properties|^property|items|contains|required|^dependent/i;

/**
 * Judges values that have no parts, by a schema without what it asks of objects and arrays. The whole schema would have
 * a validator compile all of a vendor's model, whereas these outlines are small and repeat.
 */
export function scalarJudge(resolve: Resolve): (value: unknown, schema: Schema) => Problem[] {
  const outlines = new Map<Schema, Schema>();
  const known = new Map<string, Problem[]>();
  const names = new Map<string, string>();
  const targets: Record<string, Schema> = {};

  /** References with the same outline come to share one name. */
  function nameOf(ref: string): string {
    const target = outline(resolve(ref));
    const text = canonicalJson(target);
    if (!names.has(text)) {
      targets[names.size] = target;
      names.set(text, SHARED + names.size);
    }
    return names.get(text) as string;
  }

  function outline(schema: Schema = true): Schema {
    if (!isSchemaObject(schema)) return schema;
    if (!outlines.has(schema)) {
      const asked = Object.entries(schema).filter(([keyword]) => ASSERTIONS.has(keyword) && !OF_PARTS.test(keyword));
      const kept = mapSubschemas(Object.fromEntries(asked), (child) => outline(child));
      outlines.set(schema, kept.$ref === undefined ? kept : { ...kept, $ref: nameOf(kept.$ref) });
    }
    return outlines.get(schema) as Schema;
  }

  const validator = new Validator({}, { shared: targets });
  return (value, schema) => {
    const key = JSON.stringify([value, outline(schema)]);
    if (!known.has(key)) known.set(key, validator.problems(value, outline(schema)));
    return known.get(key) as Problem[];
  };
}
