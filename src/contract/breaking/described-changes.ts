import { canonicalJson, type Path } from '../../catalog/json.js';
import { isSchemaObject, type SchemaObject } from '../../catalog/schema.js';
import type { Validator } from '../../catalog/validator.js';
import { draftArray } from '../../dialects/shapes/arrays.js';
import { draftObject } from '../../dialects/shapes/objects.js';
import { kindsOf, Reader } from '../../dialects/shapes/readings.js';
import type { Term } from '../../dialects/shapes/shape.js';
import type { Gap } from './gap.js';
import { placeName, type Side, startsWith } from './places.js';
import type { ChangeCode, Note } from './rules.js';

/** What changes no set of values: descriptions, defaults, and arguments dropped from an object that takes any key. */
export function describedChanges(side: Side, before: Validator, after: Validator, gaps: Gap[]): Note[] {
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
        if (seen.has(`${key} ${old.keyOf(terms)}`)) continue;
        seen.add(`${key} ${old.keyOf(terms)}`);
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
