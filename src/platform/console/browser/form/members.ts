import {
  declarationsOf,
  declaredKeys,
  outcomesOf,
  possibleParts,
  schemaOfItem,
  schemasOfOtherKeys,
} from '../../../../schema/parts.js';
import { allOf, type Schema, type SchemaObject } from '../../../../schema/schema.js';
import { type Shapes, unionsOf } from './shapes.js';
import { type Shape, stated, type Variant } from './variant.js';

export interface Members {
  /** The keys that have a field of their own. */
  listed: Map<string, Shape>;
  required: Set<string>;
  /** What any other key may hold. */
  others: Shape;
}

const known = new WeakMap<Variant, Members>();

export function membersOf(shapes: Shapes, variant: Variant): Members {
  const members = known.get(variant) ?? findMembers(shapes, variant);
  known.set(variant, members);
  return members;
}

export function shapeOfItem(shapes: Shapes, { parts }: Variant, index: number): Shape {
  return shapes.of(parts.map((part) => schemaOfItem(part, index)).filter((it) => it !== undefined));
}

function findMembers(shapes: Shapes, variant: Variant): Members {
  const { parts, taken } = variant;
  const beyond = (schemas: (Schema | undefined)[]) =>
    possibleParts(schemas, shapes.resolve).filter((it) => !parts.includes(it));
  const undecided = unionsOf(parts).filter((it) => !taken.some(({ union }) => union === it));
  const conditional = beyond([...parts.flatMap((it) => [it.if, ...outcomesOf(it)]), ...undecided.flat()]);
  // A value may fit several branches of an `anyOf`, and then has the keys of all.
  const siblings = beyond(stated<Schema[]>(variant, 'anyOf').flat());
  const others = otherKeys(
    parts,
    [...conditional, ...siblings],
    declaredKeys(siblings).flatMap((key) => declarationsOf(siblings, key)),
  );

  const required = new Set(stated<string[]>(variant, 'required').flat());
  const listed = new Map<string, Shape>();
  const declared = declaredKeys([...parts, ...conditional]);
  // Among fifty keys, the required ones are found only if they come first.
  for (const key of new Set([...declared.filter((it) => required.has(it)), ...required, ...declared])) {
    const certain = declarationsOf(parts, key);
    const shape = shapes.of(certain.length > 0 ? certain : [{ anyOf: [...declarationsOf(conditional, key), others] }]);
    if (shape.variants.length > 0) listed.set(key, shape);
  }
  return { listed, required, others: shapes.of([others]) };
}

/** No pattern is run here, where nothing could stop a slow one, so a key is offered what any pattern allows. */
function otherKeys(parts: SchemaObject[], possible: SchemaObject[], declared: Schema[]): Schema {
  const closing = parts.filter((it) => it.additionalProperties !== undefined);
  if (closing.length > 0) return allOf(closing.map((it) => ({ anyOf: schemasOfOtherKeys(it) })));
  const all = [...parts, ...possible];
  const patterned = all.flatMap(schemasOfOtherKeys);
  if (parts.every((it) => it.unevaluatedProperties === undefined)) return { anyOf: [...patterned, true] };
  return { anyOf: [...patterned, ...stated<Schema>({ parts: all }, 'unevaluatedProperties'), ...declared] };
}
