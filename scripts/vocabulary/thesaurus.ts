import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { MAX_PHRASE_WORDS } from '../../src/search/vocabulary/keys.js';
import type { Link } from './link.js';

const WEIGHTS = { same: 1, synonym: 0.8, implied: 0.6, loose: 0.4 };
const PHRASE = new RegExp(`^[a-z\\d]+( [a-z\\d]+){0,${MAX_PHRASE_WORDS - 1}}$`);

/** The links of each line in the thesaurus, whose README gives the syntax. */
export function thesaurusLinks(): Link[] {
  return globSync('thesaurus/*.txt', { cwd: import.meta.dirname, absolute: true })
    .sort()
    .flatMap((file) => readFileSync(file, 'utf8').split(/\r?\n/))
    .filter((line) => line && !line.startsWith('#'))
    .flatMap(linksOf);
}

function linksOf(line: string): Link[] {
  const phrases = (list: string | undefined): string[] =>
    (list?.trim().split(/ *[,=] */) ?? []).map((phrase) => {
      if (PHRASE.test(phrase)) return phrase;
      throw new Error(`"${phrase}" is not 1 to ${MAX_PHRASE_WORDS} lower-case words, in the thesaurus's line: ${line}`);
    });
  const link = (from: string[], to: string[], weight: number) =>
    from.flatMap((a) => to.map((b): Link => [a, b, weight]));

  const [main = '', after] = line.split('~');
  const [left, right] = main.split('>');
  const [words, loose] = [phrases(left), phrases(after)];
  if (right) return [...link(words, phrases(right), WEIGHTS.implied), ...link(words, loose, WEIGHTS.loose)];
  return [
    ...link(words, words, main.includes('=') ? WEIGHTS.same : WEIGHTS.synonym),
    ...link(words, loose, WEIGHTS.loose),
    ...link(loose, words.slice(0, 1), WEIGHTS.loose),
  ];
}
