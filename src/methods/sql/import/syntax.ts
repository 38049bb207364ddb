// What a statement's words show, where a database does not tell. Each test errs on the safe side.
import type { Token } from '../tokens.js';

/** A statement's tokens, with keywords and names in lower case. A quoted name keeps a `"` before it, and text is `'`. */
export type Words = string[];

export const wordsOf = (tokens: Token[]): Words =>
  tokens.map(({ kind, text }) => {
    if (kind === 'name') return `"${text.slice(1, -1).toLowerCase()}`;
    if (kind === 'string') return "'";
    return kind === 'word' ? text.toLowerCase() : text;
  });

export const nameIn = (word = ''): string => word.replace(/^"/, '');

/** Whether the pattern matches some of the words, which have spaces between them. */
export const says = (words: Words, pattern: RegExp): boolean => pattern.test(` ${words.join(' ')} `);

const CHANGE =
  /(?<! (?:for|key|do|then|as|\.)) (?:(insert|replace|merge)(?: or \w+)? into|(delete) from|(update)(?: or \w+)?)(?: only)? (?:\S+ \. )*"?(\S+)/g;

/** What a statement does, and to which table. A change counts wherever it is, as in a `with`, and a delete comes first. */
export function actionOf(words: Words): { verb: string; table?: string } {
  const opening = words.find((it) => it !== '(') ?? '';
  const isQuery = /^(select|with|values|table)$/.test(opening);
  if (!isQuery && !/^(insert|replace|merge|update|delete)$/.test(opening)) return { verb: opening };
  const changes = [...` ${words.join(' ')}`.matchAll(CHANGE)];
  const change = changes.find(([, , deletes]) => deletes) ?? changes[0];
  if (change) return { verb: change.slice(1, 4).join(''), table: change[4] };
  return { verb: isQuery ? (words.includes('into') ? 'select into' : 'select') : opening };
}

export const locksRows = (words: Words): boolean => says(words, / for (update|share|no key update|key share) /);

export const functionsIn = (words: Words): string[] => words.filter((_, at) => words[at + 1] === '(').map(nameIn);

/** Whether a column that is `not null` in its table may be null in the result. */
export const addsNulls = (words: Words): boolean =>
  says(
    words,
    / ((left|right|full|outer) (natural )?join|merge into|(rollup|cube|grouping sets) \(|returning (.* )?(with \(|(old|new) \.)) /,
  );

export const isCompound = (words: Words): boolean => says(words, / (union|intersect|except) /);

/** Whether a parameter is tested with `is null` or has a fallback in `coalesce`, so that a call may leave it out. */
export function isOptional(words: Words, parameter: string): boolean {
  const own = words.map((it) => (it === `:${parameter}` ? '?' : it.replaceAll('?', '_')));
  const cast = String.raw`(\?( :: \S+( (varying|precision|with(out)? time zone))?( \[ \])?)?|cast \( \? as [^)]+\))`;
  return says(own, new RegExp(String.raw` (${cast} is (not )?null|(coalesce|ifnull) \( ${cast} ,) `));
}

/** The items of the list that starts at `from`, up to a closing bracket or a word that `ends` it. */
export function listAt(words: Words, from: number, ends?: RegExp): Words[] {
  const items: Words[] = [[]];
  let depth = 0;
  for (const word of words.slice(from)) {
    depth += depthOf(word);
    if (depth < 0 || (depth === 0 && ends?.test(word))) break;
    if (depth === 0 && word === ',') items.push([]);
    else items.at(-1)?.push(word);
  }
  return items;
}

const depthOf = (word: string) => Number(word === '(' || word === '[') - Number(word === ')' || word === ']');

function outermost(words: Words): Words {
  let depth = 0;
  return words.map((word) => {
    depth += depthOf(word);
    return depth === 0 ? word : '';
  });
}

/** For each of a plain `select`'s columns, whether it is a `count(…)`, which is an integer and never null. */
export function countsIn(words: Words, columns: number): boolean[] {
  const start = outermost(words).indexOf('select');
  if (start < 0 || isCompound(words) || words.includes('returning')) return [];
  const items = listAt(words, start + 1, /^from$/);
  const isCount = (item: Words) => /^count \)( as)?( "?\w+)?$/.test(outermost(item).filter(Boolean).join(' '));
  return items.length === columns ? items.map(isCount) : [];
}

/** Whether its result has `changed`, which a change inside a `with` does not give. */
export function countsRows(words: Words): boolean {
  const main = outermost(words).find((it) =>
    /^(select|values|table|call|insert|replace|merge|update|delete)$/.test(it),
  );
  return /^(insert|replace|merge|update|delete)$/.test(main ?? '');
}
