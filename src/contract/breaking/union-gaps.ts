import { canonicalJson } from '../../base/json.js';
import { sketch } from '../../dialects/wire/words.js';
import type { ObjectDraft } from '../../schema/normal-form/objects.js';
import { kindsOf, literalsOf } from '../../schema/normal-form/readings.js';
import { kindOf, type Term } from '../../schema/normal-form/shape.js';
import { isSchemaObject, type Schema, type SchemaObject } from '../../schema/schema.js';
import { type Gap, unsure } from './gap.js';
import { judgedObject } from './judged-object.js';
import type { Case, Prover } from './prover.js';

export function unionGaps(prover: Prover, subject: Case, node: SchemaObject, keyword: 'anyOf' | 'oneOf'): Gap[] {
  const branches = node[keyword];
  if (!branches) return [];
  const possible = branches.filter((branch) => !excludes(prover, subject, branch));
  if (possible.length === 0)
    return [
      prover.gap(subject, node, 'type', `fit ${sketch({ [keyword]: branches }, prover.outer.validator.resolve)}`),
    ];
  const tried = possible.map((branch) => prover.ofCase(subject, branch));
  const [nearest = []] = tried.toSorted((a, b) => a.length - b.length);
  // A form that refers to the schema that it did is that form, however much the schema changed.
  const namesake = tried.find((_, index) => {
    const branch = possible[index];
    return isSchemaObject(branch) && branch.$ref && subject.reading.nodes.some(({ $ref }) => $ref === branch.$ref);
  });
  if (nearest.length > 0 && namesake) return possible.length === 1 ? namesake : namesake.map(unsure);
  // Several branches together may cover what none does alone, so only a witness settles it.
  if (nearest.length > 0)
    return possible.length === 1
      ? nearest
      : [...nearest, prover.gap(subject, node, 'undecided', 'fit one of its forms')].map(unsure);
  const rivals = possible.filter((_, index) => index !== tried.indexOf(nearest));
  const wasRival = (branch: Schema) =>
    subject.reading.choices.some(([union, chosen]) =>
      union.some((it, index) => index !== chosen && prover.same(it, branch)),
    );
  return keyword === 'anyOf' || rivals.every(wasRival)
    ? []
    : [prover.gap(subject, node, 'undecided', 'fit exactly one of its forms')];
}

/** Whether no value of the case can fit `branch`, by its type, a tag, or a key that one needs and the other refuses. */
function excludes(prover: Prover, { reading, kind }: Case, branch: Schema): boolean {
  const [inner, outer] = [prover.inner.reader, prover.outer.reader];
  const tagsOf = (terms: Term[], reader: typeof inner) => reader.readings(terms).map(literalsOf);
  return outer.readings([[branch]]).every((other) => {
    if (!kindsOf(other).kinds.includes(kind) || literalsOf(other)?.every((it) => kindOf(it) !== kind)) return true;
    if (kind !== 'object') return false;
    const [ours, theirs] = [judgedObject(reading, inner), judgedObject(other, outer)];
    const needsRefused = (a: ObjectDraft, b: ObjectDraft) =>
      b.isClosed && [...a.properties].some(([name, it]) => it.isRequired && !b.properties.has(name));
    const isTagged = [...ours.properties].some(([name, property]) => {
      const rival = theirs.properties.get(name);
      if (!rival || !(property.isRequired || rival.isRequired)) return false;
      const [a, b] = [tagsOf(property.terms, inner), tagsOf(rival.terms, outer)];
      const taken = new Set(b.flat().map(canonicalJson));
      return ![...a, ...b].includes(undefined) && !a.flat().some((it) => taken.has(canonicalJson(it)));
    });
    return isTagged || needsRefused(ours, theirs) || needsRefused(theirs, ours);
  });
}
