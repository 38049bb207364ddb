import { declaredKeys, possibleParts, schemasOfKey } from '../../schema/applies.js';
import { draftObject, type ObjectDraft } from '../../schema/normal-form/objects.js';
import type { Reader, Reading } from '../../schema/normal-form/readings.js';
import type { SchemaObject } from '../../schema/schema.js';

/**
 * An object as Ajv judges it. Ajv counts the keys of an `if` as evaluated even where it fails, so
 * `unevaluatedProperties` lets them by with any value.
 */
export function judgedObject(reading: Reading, reader: Reader): ObjectDraft {
  const draft = draftObject(reading, reader);
  const closers = reading.nodes.filter((it) => it.unevaluatedProperties !== undefined);
  const conditions = possibleParts(
    possibleParts(closers, reader.resolve).map((it) => it.if),
    reader.resolve,
  );
  const isOpen = (it: SchemaObject) => it.patternProperties ?? it.additionalProperties ?? it.unevaluatedProperties;
  if (conditions.some((it) => isOpen(it) !== undefined)) {
    const nodes = reading.nodes.map(({ unevaluatedProperties, ...node }) => node);
    return draftObject({ ...reading, nodes }, reader);
  }
  for (const name of declaredKeys(conditions)) {
    const terms = [reading.nodes.flatMap((node) => schemasOfKey(node, name))];
    draft.properties.set(name, { isRequired: false, isLoose: false, ...draft.properties.get(name), terms });
  }
  return draft;
}
