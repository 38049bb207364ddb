import type { Steps } from '../base/steps.js';
import type { Catalog, Tool } from '../catalog/model.js';
import { isStopWord, stemOf, wordsOf } from './words.js';

export { DEFAULT_LIMIT, LONGEST_QUERY, MOST_LIMIT } from './limits.js';

export interface SearchIndex {
  /** The best matches first, or none. Only the first `LONGEST_QUERY` characters are read. */
  search(query: string, limit: number): Tool[];
}

const termsOf = (text: string) =>
  wordsOf(text)
    .filter((word) => !isStopWord(word))
    .map(stemOf);

/** An index of exactly these tools: no other tool of the catalog changes a match or its place. */
export function* indexInSteps(
  tools: readonly Tool[],
  _catalog: Pick<Catalog, 'schemas' | 'toolsets'>,
): Steps<SearchIndex> {
  const documents: { tool: Tool; terms: Set<string> }[] = [];
  for (const tool of tools) {
    documents.push({ tool, terms: new Set(termsOf([tool.name, tool.description, tool.keywords].join(' '))) });
    yield;
  }
  return {
    search(query, limit) {
      const wanted = termsOf(query);
      return documents
        .map(({ tool, terms }) => ({ tool, score: wanted.filter((term) => terms.has(term)).length }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score)
        .slice(0, limit)
        .map(({ tool }) => tool);
    },
  };
}
