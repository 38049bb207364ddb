import { closest, distance } from 'fastest-levenshtein';
import type { Path } from './json.js';

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}

/** A value as a message quotes it. */
export function show(value: unknown): string {
  return shorten(JSON.stringify(value) ?? 'nothing', 80);
}

/** `a, b or c`, cut short where a reader would stop reading. */
export function listOf(items: readonly string[], conjunction: 'and' | 'or', most = 30): string {
  if (items.length > most) return `${items.slice(0, most).join(', ')} ${conjunction} ${items.length - most} more`;
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`;
}

export function count(number: number, noun: string, plural = `${noun}s`): string {
  // The first call of `toLocaleString` takes 10 ms, to load the locale's data.
  return `${String(number).replace(/(?<=^\d+)(?=(\d{3})+\b)/g, ',')} ${number === 1 ? noun : plural}`;
}

/** `filter.labels[2]`. */
export function showPath(path: Path): string {
  const steps = path.map((key, index) => {
    if (typeof key === 'number') return `[${key}]`;
    return /^[\w$-]{1,80}$/.test(key) ? `${index === 0 ? '' : '.'}${key}` : `[${show(key)}]`;
  });
  return steps.join('');
}

/** The known word that `word` is most likely a slip for. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0 || word.length > 200) return undefined;
  const letters = (text: string) => [...text].sort().join('');
  const typed = word.toLowerCase();
  const lower = known.map((candidate) => candidate.toLowerCase());
  const best = closest(typed, lower);
  // Two swapped letters are one slip of the hand, though they count as two edits.
  const slips = distance(typed, best) - (letters(typed) === letters(best) ? 1 : 0);
  return slips <= Math.max(1, Math.min(3, word.length >> 2)) ? known[lower.indexOf(best)] : undefined;
}

/** A hint for a word that is not among the `known` ones. */
export function suggest(word: string, known: readonly string[]): string {
  const guess = nearest(word, known);
  if (guess !== undefined) return `Did you mean ${show(guess)}?`;
  return known.length === 0 ? 'There are none.' : `Use ${listOf(known, 'or')}.`;
}

/** `wanted`, or the first of `wanted2`, `wanted3` and so on that is free. It is added to `taken`. */
export function claimName(wanted: string, taken: Set<string>, separator = ''): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}${separator}${number}`;
  taken.add(name);
  return name;
}

const MILLISECONDS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Milliseconds in `500ms`, `30s`, `5m`, `12h` or `90d`. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)$/.exec(text) ?? [];
  return unit === undefined ? undefined : Math.round(Number(amount) * MILLISECONDS[unit as keyof typeof MILLISECONDS]);
}

/** The time that a date such as `2027-01-31` names, or that a duration such as `24h` reaches back to. */
export function parseTime(text: string): number | undefined {
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : Date.now() - (parseDuration(text) ?? Number.NaN);
  return Number.isSafeInteger(time) ? time : undefined;
}
