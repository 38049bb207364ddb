// Writes the table of related words that src/search/vocabulary reads.
import { mkdirSync, writeFileSync } from 'node:fs';
import type { Link } from './vocabulary/links.js';
import { thesaurusLinks } from './vocabulary/thesaurus.js';
import { WORDNET_LICENCE, wordnetLinks } from './vocabulary/wordnet.js';

/** For each term, the terms that it leads to, with their weights in tenths. The strongest comes first. */
function tableOf(links: Link[]): Map<string, Map<string, number>> {
  const table = new Map<string, Map<string, number>>();
  for (const [from, to, weight] of links.toSorted((a, b) => b[2] - a[2])) {
    const related = table.get(from) ?? new Map<string, number>();
    if (from !== to && !related.has(to)) table.set(from, related.set(to, Math.round(weight * 10)));
  }
  return table;
}

const lines = [...tableOf([...thesaurusLinks(), ...wordnetLinks()])].map(
  ([term, related]) => `${term}:${[...related].map(([to, tenths]) => `${tenths - 1}${to}`).join()}`,
);

mkdirSync('dist/search/vocabulary', { recursive: true });
// Bundlers keep a comment that starts with `/*!`, and `toolc build` puts it among the notices.
writeFileSync(
  'dist/search/vocabulary/table.js',
  `/*! toolc's search vocabulary is derived in part from WordNet.\n\n${WORDNET_LICENCE}\n*/\nexport default \`${lines.sort().join('\n')}\`;\n`,
);
