import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { type Link, termOf } from './links.js';

const WEIGHTS = { same: 1, synonym: 0.8, implied: 0.6, loose: 0.4 };

/** The links of each line in the thesaurus, whose README gives the syntax. */
export function thesaurusLinks(): Link[] {
  return globSync('thesaurus/*.txt', { cwd: import.meta.dirname, absolute: true })
    .sort()
    .flatMap((file) => readFileSync(file, 'utf8').split(/\r?\n/))
    .filter((line) => line && !line.startsWith('#'))
    .flatMap(linksOf);
}

function linksOf(line: string): Link[] {
  const terms = (list: string | undefined): string[] =>
    (list?.split(/[,=]/) ?? []).map((phrase) => {
      if (!/^[a-z\d]+( [a-z\d]+){0,2}$/.test(phrase.trim()))
        throw new Error(`"${phrase}" is not one to three lower-case words, in this line of the thesaurus: ${line}`);
      return termOf(phrase.trim());
    });
  const link = (from: string[], to: string[], weight: number) =>
    from.flatMap((a) => to.map((b): Link => [a, b, weight]));

  const [main = '', after] = line.split('~');
  const [left, right] = main.split('>');
  const [words, loose] = [terms(left), terms(after)];
  if (right) return [...link(words, terms(right), WEIGHTS.implied), ...link(words, loose, WEIGHTS.loose)];
  return [
    ...link(words, words, main.includes('=') ? WEIGHTS.same : WEIGHTS.synonym),
    ...link(words, loose, WEIGHTS.loose),
    ...link(loose, words, WEIGHTS.loose),
  ];
}
