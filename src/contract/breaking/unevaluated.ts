import { branchesOf, includedIn, possibleParts, reachedFrom, schemasOfKey } from '../../schema/applies.js';
import { isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import type { Case, Prover } from './prover.js';

/** Makes the function that gives what `unevaluatedProperties` asks of a key, unless a part is sure to evaluate it. */
export function leftoverDemand(
  prover: Prover,
  subject: Case,
  node: SchemaObject,
): (name: string | undefined) => Schema | undefined {
  if (node.unevaluatedProperties === undefined || node.additionalProperties !== undefined) return () => undefined;
  const [inner, outer] = [prover.inner.validator, prover.outer.validator];
  const sure = reachedFrom(node, (part) => [
    ...includedIn(part, outer.resolve),
    ...branchesOf(part).filter((it) => prover.ofCase(subject, it).length === 0),
  ]);
  const evaluates = (name: string | undefined) => (part: SchemaObject) =>
    name === undefined ? part.additionalProperties !== undefined : schemasOfKey(part, name).length > 0;
  // A key that got past the inner schema's own closing did so through one of its parts, and so it does through that part's twin.
  const closer = subject.reading.nodes.find(
    (it) => it.unevaluatedProperties === false && it.additionalProperties === undefined,
  );
  const ours = possibleParts(closer, inner.resolve);
  const conditions = (parts: SchemaObject[]) =>
    parts
      .filter((it) => it.if !== undefined || it.dependentSchemas)
      .map(({ if: when, then, else: otherwise, dependentSchemas }) =>
        JSON.parse(JSON.stringify({ if: when, then, else: otherwise, dependentSchemas })),
      );
  const hasTwin = (among: Schema[]) => (it: Schema) => among.some((other) => prover.same(it, other));
  const isChosen = (it: Schema) => subject.reading.nodes.includes(it as SchemaObject);
  const rivals = ours
    .flatMap(branchesOf)
    .filter((it) => !isChosen(it) && !subject.reading.choices.some(([union]) => union.includes(it)));
  const areConditionsKept = closer && conditions(ours).every(hasTwin(conditions(sure)));
  const offered = sure.flatMap((it) => it.anyOf ?? []).filter(isSchemaObject);
  const isTakenOver = (rival: Schema, name: string) =>
    prover.inner.reader.readings([[rival]]).every(({ nodes }) => {
      const reading = { ...subject.reading, nodes: [...subject.reading.nodes, ...nodes] };
      return offered.some((it) => evaluates(name)(it) && prover.ofCase({ ...subject, reading }, it).length === 0);
    });
  return (name) => {
    if (sure.some(evaluates(name))) return undefined;
    const isOwn = subject.reading.nodes.some(evaluates(name));
    const naming = rivals.filter((it) => possibleParts(it, inner.resolve).some(evaluates(name)));
    return name !== undefined &&
      !isOwn &&
      areConditionsKept &&
      naming.every((it) => hasTwin(sure.flatMap(branchesOf))(it) || isTakenOver(it, name))
      ? undefined
      : node.unevaluatedProperties;
  };
}
