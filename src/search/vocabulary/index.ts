// General vocabulary, by which an everyday word finds a vendor's term. Its sources are in scripts/vocabulary.
import table from '#vocabulary';

/** The most words in a term. */
export const LONGEST_PHRASE = 3;

const entries = new Map(table.split('\n').map((line) => line.split(':') as [string, string]));

/**
 * What else a search for `term` may mean, likeliest first, with weights up to 1. A term is a word's stem, or the stems of
 * all of a phrase's words with a space between them.
 */
export function relatedTo(term: string): [term: string, weight: number][] {
  return (entries.get(term)?.split(',') ?? []).map((entry) => [entry.slice(1), (Number(entry[0]) + 1) / 10]);
}
