import { schemaOfItem } from '../../schema/applies.js';
import { draftArray } from '../../schema/normal-form/arrays.js';
import type { SchemaObject } from '../../schema/schema.js';
import { type Gap, inside, unsure } from './gap.js';
import type { Case, Prover } from './prover.js';

export function arrayGaps(prover: Prover, subject: Case, node: SchemaObject): Gap[] {
  const { reading } = subject;
  const { positions, rest, minItems } = draftArray(reading, prover.inner.reader);
  const most = Math.min(...reading.nodes.map((it) => it.maxItems ?? Number.POSITIVE_INFINITY));
  const length = Math.max(positions.length, node.prefixItems?.length ?? 0) + 1;
  // Holding every further item to `unevaluatedItems` asks more than it does, which errs on the side of a gap.
  return Array.from({ length: Math.min(length, most) }, (_, index) => index).flatMap((index) => {
    const holders = (value: unknown) =>
      [prover.inner.arrayOf(reading, Math.max(minItems, index))]
        .filter((it) => it !== undefined)
        .map((items) => Object.assign(items, { [index]: value }));
    const stated = schemaOfItem(node, index);
    const gaps = prover.ofTerms(positions[index] ?? rest, stated ?? node.unevaluatedItems);
    return gaps
      .map((gap) => ({ ...gap, demanding: gap.demanding ?? node }))
      .map((gap) => inside(stated === undefined ? unsure(gap) : gap, index, holders));
  });
}
