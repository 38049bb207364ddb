// Writes the table of related words that src/search/vocabulary reads.
import { mkdirSync, writeFileSync } from 'node:fs';
import { brotliCompressSync } from 'node:zlib';
import { keyOf, termOf } from '../src/search/vocabulary/keys.js';
import { stemOf } from '../src/search/words.js';
import type { Link } from './vocabulary/link.js';
import { thesaurusLinks } from './vocabulary/thesaurus.js';
import { WORDNET_LICENCE, wordnetLinks } from './vocabulary/wordnet.js';

const MOST_RELATED = 25;
const DERIVED_SHARE = 0.75;

/** A word that the thesaurus lacks, such as `deletion`, takes the links of the one that it is derived from. */
function derivedLinks(thesaurus: Link[], wordnet: Link[]): Link[] {
  const linksOf = new Map<string, Link[]>();
  for (const link of thesaurus) linksOf.set(link[0], [...(linksOf.get(link[0]) ?? []), link]);
  return wordnet
    .filter(([word, root]) => !linksOf.has(word) && stemOf(word) === stemOf(root))
    .flatMap(
      ([word, root]) => linksOf.get(root)?.map(([, to, weight]): Link => [word, to, weight * DERIVED_SHARE]) ?? [],
    );
}

/** The lines that src/search/vocabulary/table.d.ts describes. */
function tableOf(links: Link[]): string {
  const table = new Map<string, Map<string, number>>();
  for (const [from, to, weight] of links.toSorted((a, b) => b[2] - a[2])) {
    const [words, term] = [from.split(' '), termOf(to.split(' '))];
    const related = table.get(keyOf(words)) ?? new Map<string, number>();
    if (term === termOf(words) || related.has(term) || related.size === MOST_RELATED) continue;
    table.set(keyOf(words), related.set(term, Math.round(weight * 10) - 1));
  }
  const lines = [...table].map(([key, related]) => `${key}:${[...related].map(([term, digit]) => digit + term)}`);
  return lines.sort().join('\n');
}

const [thesaurus, wordnet] = [thesaurusLinks(), wordnetLinks()];
const table = tableOf([...thesaurus, ...wordnet, ...derivedLinks(thesaurus, wordnet)]);
const packed = brotliCompressSync(table).toString('base64');

// Bundlers keep a comment that starts with `/*!`, and `toolc build` puts it among the notices.
const notice = `/*! toolc's search vocabulary is derived in part from WordNet.\n\n${WORDNET_LICENCE}\n*/`;
mkdirSync('dist/search/vocabulary', { recursive: true });
writeFileSync('dist/search/vocabulary/table.js', `${notice}\nexport default '${packed}';\n`);
