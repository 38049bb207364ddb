// SQLite gives a parameter no type, so it takes that of the place where it stands.
import { listAt, nameIn, type Words } from './syntax.js';

const COMPARES = /^(=|<|>|!|is|not|between)$/;

/** The declared types of the places where a parameter is used. `typesOf` gives those of the columns that have a name. */
export function declaredTypesOf(words: Words, parameter: string, typesOf: (column: string) => string[]): string[] {
  const places = words.flatMap((word, at) => (word === `:${parameter}` ? at : []));
  const named = places.flatMap((at) => typeAt(words, at) ?? []);
  if (named.length > 0) return named;
  const columns = [...places.flatMap((at) => comparedAt(words, at) ?? []), ...insertedAs(words, parameter)];
  return columns.flatMap((column) => typesOf(nameIn(column)));
}

function typeAt(words: Words, at: number): string | undefined {
  const before = words[at - 1] ?? '';
  if (before === '(' && words[at - 2] === 'cast' && words[at + 1] === 'as') return words[at + 2];
  return /^(like|glob|match|\|)$/.test(before) || words[at + 1] === '|' ? 'text' : undefined;
}

/** The column in `status = :status` and in `total between :least and :most`. */
function comparedAt(words: Words, at: number): string | undefined {
  const start = words[at - 1] === 'and' && words[at - 3] === 'between' ? at - 2 : at;
  let before = start - 1;
  while (COMPARES.test(words[before] ?? '')) before--;
  // In `tags ->> :key`, the marks compare nothing.
  return before < start - 1 ? words[before] : undefined;
}

function insertedAs(words: Words, parameter: string): string[] {
  const values = words.indexOf('values');
  if (words[values - 1] !== ')' || !words.includes('into')) return [];
  const columns = listAt(words, words.lastIndexOf('(', values) + 1);
  return listAt(words, values + 2).flatMap((item, at) => (item.join() === `:${parameter}` ? (columns[at] ?? []) : []));
}
