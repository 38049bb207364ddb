import { canonicalJson, type Path } from '../../catalog/json.js';
import { isSchemaObject, type SchemaObject } from '../../catalog/schema.js';
import type { Validator } from '../../catalog/validator.js';
import { showPath } from '../../catalog/words.js';
import { draftArray } from '../../dialects/shapes/arrays.js';
import { draftObject } from '../../dialects/shapes/objects.js';
import { kindsOf, Reader } from '../../dialects/shapes/readings.js';
import type { Term } from '../../dialects/shapes/shape.js';
import type { Gap } from './gap.js';
import { Inclusion } from './inclusion.js';
import type { ChangeCode, Note } from './rules.js';

type Side = 'input' | 'output';

const CODES: Record<Side, Partial<Record<Gap['kind'], ChangeCode>> & { other: ChangeCode }> = {
  input: {
    required: 'argument-required',
    key: 'argument-removed',
    claimed: 'input-key-claimed',
    other: 'input-narrowed',
  },
  output: {
    required: 'output-field-lost',
    enum: 'output-enum-grew',
    claimed: 'output-field-dropped',
    other: 'output-widened',
  },
};

/** An input must take all that it took, and an output must give nothing that it did not. */
export function schemaChanges(side: Side, before: Validator, after: Validator): Note[] {
  const [inner, outer] = side === 'input' ? [before, after] : [after, before];
  const inclusion = new Inclusion(inner, outer);
  const gaps = inclusion.gaps();
  const all = gaps.map((gap) => noteOf(side, gap, inclusion.witness(gap)));
  // Once a witness shows a place to have changed, doubts about that place and those around it add nothing.
  const isSettled = ({ path }: Gap) =>
    gaps.some(
      (other, index) => 'witness' in (all[index] as Note) && other.kind !== 'undecided' && startsWith(other.path, path),
    );
  const notes = all.filter(
    (note, index) =>
      !((note.code === 'undecided' || gaps[index]?.kind === 'undecided') && isSettled(gaps[index] as Gap)),
  );

  notes.push(...describedChanges(side, before, after, gaps));
  const gains = notes.length === 0 || gaps.length === 0 ? new Inclusion(outer, inner).gaps() : [];
  if (gains.length > 0) {
    const places = [...new Set(gains.map((gap) => placeName(side, gap.path)))].slice(0, 10).join(', ');
    const [code, verb] =
      side === 'input' ? (['input-widened', 'takes'] as const) : (['output-narrowed', 'promises'] as const);
    notes.push({ code, path: [side], message: `The ${side} ${verb} more than it did: ${places}.` });
  }
  return notes;
}

function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((key, index) => key === path[index]);
}

function placeName(side: Side, path: Path): string {
  return showPath(path).replaceAll('["*"]', '.*').replace(/^\./, '') || `the ${side}`;
}

function noteOf(side: Side, gap: Gap, witness: { value: unknown } | undefined): Note {
  const place = placeName(side, gap.path);
  // Two patterns may differ and match the same strings.
  const isDoubtful = !witness && (gap.isUnsure || ['undecided', 'pattern', 'format'].includes(gap.kind));
  const code = isDoubtful ? 'undecided' : (CODES[side][gap.kind] ?? CODES[side].other);
  const change = side === 'input' ? `${place} must now ${gap.demand}` : `${place} is no longer sure to ${gap.demand}`;
  const wordings: Partial<Record<ChangeCode, string>> = {
    undecided: `It could not be decided whether this matters: ${change}.`,
    'argument-required': `The argument ${place} is now required.`,
    'argument-removed':
      gap.path.at(-1) === '*'
        ? `Further keys (${place}) are no longer taken.`
        : `The argument ${place} is no longer taken.`,
    'input-key-claimed': `The argument ${place} is new, in an object that took any key: a call that sent it already may now be refused.`,
    'output-field-lost': `The result may now lack ${place}.`,
    'output-field-dropped': `The result's optional ${place} is no longer described.`,
  };
  return {
    code,
    message: wordings[code] ?? `In the ${side}, ${change}.`,
    path: [side],
    node: side === 'input' ? gap.demanding : gap.lacking,
    ...(witness && { witness: witness.value }),
  };
}

/** What changes no set of values: descriptions, defaults, and arguments dropped from an object that takes any key. */
function describedChanges(side: Side, before: Validator, after: Validator, gaps: Gap[]): Note[] {
  const notes: Note[] = [];
  const [old, now] = [before, after].map(({ resolve }) => new Reader(resolve, 1_000_000)) as [Reader, Reader];
  const seen = new Set<string>();
  const queue: [Term[], Term[], Path][] = [[[[before.schema]], [[after.schema]], []]];
  for (const [oldTerms, newTerms, path] of queue) {
    const pair = `${old.keyOf(oldTerms)} ${now.keyOf(newTerms)}`;
    if (seen.has(pair) || seen.size > 20_000) continue;
    seen.add(pair);
    const [a, b] = [survey(oldTerms, old), survey(newTerms, now)];
    const add = (code: ChangeCode, message: string) => notes.push({ code, message, path: [side], node: b.node });
    const place = placeName(side, path);
    if (a.descriptions !== b.descriptions) add('description-changed', `The description of ${place} changed.`);
    if (side === 'input' && a.defaults !== b.defaults)
      add(
        'default-changed',
        `The default of ${place} changed from ${a.defaults || 'none'} to ${b.defaults || 'none'}.`,
      );
    for (const [key, terms] of a.children) {
      const counterpart = b.children.get(key);
      const isReported = gaps.some((gap) => startsWith([...path, key], gap.path));
      if (counterpart) queue.push([terms, counterpart, [...path, key]]);
      else if (side === 'input' && typeof key === 'string' && key !== '*' && !isReported && !b.children.has('*')) {
        add(
          'argument-removed',
          `The argument ${placeName(side, [...path, key])} is no longer declared, and would be ignored.`,
        );
      }
    }
  }
  return notes;
}

/** All that the branches of one place say, and the places below it. */
function survey(terms: Term[], reader: Reader) {
  const readings = reader.readings(terms);
  const nodes: SchemaObject[] = readings.flatMap((reading) => reading.nodes);
  const said = (keyword: string, text: (value: unknown) => string) =>
    [...new Set(nodes.filter((it) => it[keyword] !== undefined).map((it) => text(it[keyword])))].sort().join(' or ');
  const children = new Map<string | number, Term[]>();
  const add = (key: string | number, more: Term[]) =>
    more.some((term) => term.length > 0) && children.set(key, [...(children.get(key) ?? []), ...more]);
  for (const reading of readings) {
    const { kinds } = kindsOf(reading);
    const object = kinds.includes('object') ? draftObject(reading, reader) : undefined;
    const array = kinds.includes('array') ? draftArray(reading, reader) : undefined;
    for (const [name, property] of object?.properties ?? []) add(name, property.terms);
    add('*', object?.others?.terms.filter((term) => !term.includes(true)) ?? []);
    for (const [index, position] of (array ? [...array.positions, array.rest] : []).entries()) add(index, position);
  }
  return {
    node: terms.flat().find(isSchemaObject),
    descriptions: said('description', String),
    defaults: said('default', canonicalJson),
    children,
  };
}
