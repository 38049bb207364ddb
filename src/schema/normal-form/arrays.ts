import { directParts, schemaOfItem } from '../applies.js';
import type { SchemaObject } from '../schema.js';
import { constraintsOf, type Reader, type Reading, sharedConstraints } from './readings.js';
import type { Form, Term } from './shape.js';

/** An array form whose items are still terms. It is a tuple if it has positions. */
export interface ArrayDraft extends Form {
  positions: Term[][];
  rest: Term[];
  minItems: number;
}

export function draftArray(reading: Reading, reader: Reader): ArrayDraft {
  const { nodes } = reading;
  const standsAlone = (node: SchemaObject) => !('contains' in node) && directParts(node, reader.resolve).length === 0;
  const restOf = (node: SchemaObject) => (standsAlone(node) ? node.unevaluatedItems : undefined);
  const termAt = (index: number): Term =>
    nodes.map((node) => schemaOfItem(node, index) ?? restOf(node)).filter((it) => it !== undefined);
  const length = Math.max(0, ...nodes.map((node) => node.prefixItems?.length ?? 0));
  const isFull = length > 0 && nodes.some((node) => (node.maxItems ?? Number.POSITIVE_INFINITY) <= length);
  return {
    positions: Array.from({ length }, (_, index) => [termAt(index)]),
    rest: isFull || termAt(length).includes(false) ? [] : [termAt(length)],
    minItems: Math.max(0, ...nodes.map((node) => node.minItems ?? 0)),
    description: reading.description,
    constraints: constraintsOf(reading, 'array'),
  };
}

/** One form for all of `drafts`: nothing short of its items would tell one array from another. */
export function mergeArrays(drafts: ArrayDraft[]): ArrayDraft {
  if (drafts.length === 1) return drafts[0] as ArrayDraft;
  const areTuples = drafts.every((draft) => draft.positions.length > 0);
  const length = areTuples ? Math.max(...drafts.map((draft) => draft.positions.length)) : 0;
  return {
    positions: Array.from({ length }, (_, index) => drafts.flatMap((draft) => draft.positions[index] ?? draft.rest)),
    rest: drafts.flatMap((draft) => [...draft.positions.slice(length).flat(), ...draft.rest]),
    minItems: Math.min(...drafts.map((draft) => draft.minItems)),
    constraints: [...sharedConstraints(drafts), ['anyOf', drafts.map(asSchema)]],
  };
}

function asSchema({ positions, rest, constraints }: ArrayDraft): SchemaObject {
  const join = (terms: Term[]) => (terms[0]?.length === 1 ? terms[0][0] : terms.length > 0 && { allOf: terms[0] });
  return {
    ...(positions.length > 0 && { prefixItems: positions.map(join) }),
    items: join(rest),
    ...Object.fromEntries(constraints),
  } as SchemaObject;
}
