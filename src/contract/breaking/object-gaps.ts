import { getOwn, isObject, type JsonObject } from '../../base/json.js';
import { possibleParts, schemasOfKey } from '../../schema/applies.js';
import type { Term } from '../../schema/normal-form/shape.js';
import { isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import { omit } from '../samples/edits.js';
import { take } from '../samples/sequences.js';
import { type Gap, type GapKind, inside, unsure } from './gap.js';
import { judgedObject } from './judged-object.js';
import type { Case, Prover } from './prover.js';
import { leftoverDemand } from './unevaluated.js';

export function objectGaps(prover: Prover, subject: Case, node: SchemaObject): Gap[] {
  const { reading } = subject;
  const draft = judgedObject(reading, prover.inner.reader);
  const others: Term[] = draft.isClosed ? [] : (draft.others?.terms ?? [[]]);
  let samples: JsonObject[] | undefined;
  const bases = () => {
    samples ??= [...take(prover.inner.candidates(reading, 'object'), 60)]
      .filter(isObject)
      .filter((it) => prover.inner.fits([reading.nodes], it))
      .slice(0, 4);
    return samples;
  };
  const at =
    (name: string, key = name) =>
    (gap: Gap) =>
      inside({ ...gap, demanding: gap.demanding ?? node }, name, (value) =>
        bases().map((base) => ({ ...base, [key]: value })),
      );
  const about = (name: string, kind: GapKind, demand: string, suspects: Gap['suspects']): Gap => ({
    kind,
    path: [name],
    demand,
    demanding: [getOwn(node.properties, name), node].find(isSchemaObject),
    lacking: [
      draft.properties.get(name)?.terms[0]?.[0],
      reading.nodes.find((it) => it.properties),
      reading.nodes[0],
    ].find(isSchemaObject),
    suspects,
  });
  const isRequired = (name: string) => draft.properties.get(name)?.isRequired === true;
  const gaps = (node.required ?? [])
    .filter((name) => !isRequired(name))
    .map((name) => about(name, 'required', 'be present', () => bases().map((base) => omit(base, name))));

  const leftover = leftoverDemand(prover, subject, node);
  for (const name of new Set([...draft.properties.keys(), ...Object.keys(node.properties ?? {})])) {
    const terms = draft.properties.get(name)?.terms ?? others;
    const stated = schemasOfKey(node, name);
    const found = (stated.length > 0 ? stated : [leftover(name)])
      .flatMap((schema) => prover.ofTerms(terms, schema))
      .map(at(name));
    const suspects = function* () {
      for (const gap of found) yield* take(gap.suspects(), 20);
    };
    const isRefused = stated.length > 0 ? stated.includes(false) : leftover(name) === false;
    const wasFree = !draft.properties.has(name) && terms.some((term) => prover.inner.reader.essence(term).length === 0);
    // A branch or a condition may still evaluate the key.
    const isUnsure =
      stated.length === 0 &&
      possibleParts(node, prover.outer.validator.resolve).some((it) => schemasOfKey(it, name).length > 0);
    if (found.length > 0 && isRefused) gaps.push({ ...about(name, 'key', 'be left out', suspects), isUnsure });
    else if (found.length > 0 && wasFree) gaps.push(about(name, 'claimed', 'fit its schema', suspects));
    else gaps.push(...found);
  }

  const patterns = Object.keys(node.patternProperties ?? {});
  const twin = reading.nodes.find(
    (it) =>
      patterns.length > 0 &&
      Object.keys(it.patternProperties ?? {})
        .sort()
        .join() === patterns.toSorted().join(),
  );
  const orOthers = (schema: Schema | undefined) => (schema === undefined || draft.isClosed ? others : [[schema]]);
  const further = [
    ...patterns.flatMap((pattern) => {
      const key = prover.outer.smallest([[{ type: 'string', pattern }]]) as string | undefined;
      return prover
        .ofTerms(orOthers(twin?.patternProperties?.[pattern]), node.patternProperties?.[pattern])
        .map(twin ? (it) => it : unsure)
        .map(at('*', key));
    }),
    ...prover
      .ofTerms(orOthers(twin?.additionalProperties), node.additionalProperties ?? leftover(undefined))
      .map(at('*', 'further_key')),
  ];

  const needs = (it: SchemaObject, name: string, needed: string) =>
    getOwn(it.dependentRequired, name)?.includes(needed);
  const unmet = Object.entries(node.dependentRequired ?? {}).flatMap(([name, all]) =>
    all
      .filter(
        (needed) =>
          !isRequired(needed) &&
          !(draft.isClosed && !draft.properties.has(name)) &&
          !reading.nodes.some((it) => needs(it, name, needed)),
      )
      .map((needed) => prover.gap(subject, node, 'undecided', `have ${needed} where it has ${name}`)),
  );
  return [...gaps, ...further, ...unmet];
}
