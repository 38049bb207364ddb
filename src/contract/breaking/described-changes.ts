import { canonicalJson, type Path } from '../../base/json.js';
import { draftArray } from '../../schema/normal-form/arrays.js';
import { draftObject } from '../../schema/normal-form/objects.js';
import { kindsOf, type Reader } from '../../schema/normal-form/readings.js';
import type { Term } from '../../schema/normal-form/shape.js';
import { isSchemaObject, type SchemaObject } from '../../schema/schema.js';
import type { Gap } from './gap.js';
import { keyOf, keysAround, placeName } from './places.js';
import type { ChangeCode, Note } from './rules.js';
import type { SchemaPair } from './versions.js';

const MAX_PLACES = 200_000;

type Survey = ReturnType<typeof survey>;
const surveys = new WeakMap<Reader, Map<string, Survey>>();

/**
 * What changes no set of values: descriptions, defaults, and arguments dropped from an object that takes any key.
 * Gives nothing if there are too many places to visit.
 */
export function describedChanges(pair: SchemaPair, gaps: Gap[]): Note[] | undefined {
  const { side, before, after, versions } = pair;
  const notes: Note[] = [];
  const [old, now] = versions.readers;
  for (const reader of versions.readers) reader.renew();
  const gapPlaces = new Set(gaps.map(({ path }) => keyOf(path)));
  const seen = new Set<string>();
  const queue: [Term[], Term[], Path][] = [[[[before]], [[after]], []]];
  for (const [oldTerms, newTerms, path] of queue) {
    const [a, b] = [surveyOnce(oldTerms, old), surveyOnce(newTerms, now)];
    if (seen.has(`${a.id} ${b.id}`)) continue;
    seen.add(`${a.id} ${b.id}`);
    if (seen.size > MAX_PLACES || old.isSpent || now.isSpent) return undefined;
    const add = (code: ChangeCode, message: string, node: SchemaObject | undefined, ...facts: string[]) =>
      notes.push({ code, message, path: [side], node: b.node, site: versions.siteOf(pair, node, facts) });
    if (a.descriptions !== b.descriptions) {
      const lackedBy = (other: Survey) => (it: SchemaObject) =>
        it.description && !other.nodes.some(({ description }) => description === it.description);
      const node = b.nodes.find(lackedBy(a)) ?? a.nodes.find(lackedBy(b));
      add('description-changed', `The description of ${placeName(side, path)} changed.`, node);
    }
    if (side === 'input' && a.defaults !== b.defaults) {
      const message = `The default of ${placeName(side, path)} changed from ${a.defaults || 'none'} to ${b.defaults || 'none'}.`;
      add('default-changed', message, b.node, a.defaults, b.defaults);
    }
    for (const [key, terms] of a.children) {
      const counterpart = b.children.get(key);
      if (counterpart) queue.push([terms, counterpart, [...path, key]]);
      else if (side === 'input' && typeof key === 'string' && key !== '*' && !b.children.has('*')) {
        const isReported = keysAround([...path, key]).some((it) => gapPlaces.has(it));
        if (isReported || seen.has(`${key} ${old.keyOf(terms)}`)) continue;
        seen.add(`${key} ${old.keyOf(terms)}`);
        const message = `The argument ${placeName(side, [...path, key])} is no longer declared, and would be ignored.`;
        add('argument-removed', message, terms.flat().find(isSchemaObject), key);
      }
    }
  }
  return notes;
}

/** Tools that share a schema ask of the same places. */
function surveyOnce(terms: Term[], reader: Reader): Survey {
  const known = surveys.get(reader) ?? new Map<string, Survey>();
  const id = reader.keyOf(terms);
  if (!known.has(id)) surveys.set(reader, known.set(id, survey(terms, reader)));
  return known.get(id) as Survey;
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
    id: reader.keyOf(terms),
    nodes,
    node: terms.flat().find(isSchemaObject),
    descriptions: said('description', String),
    defaults: said('default', canonicalJson),
    children,
  };
}
