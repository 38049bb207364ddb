import type { Steps } from '../base/steps.js';
import type { Catalog, Tool } from '../catalog/model.js';
import { ACTIONS, intentBoost } from './actions.js';
import { type Analysis, analysisOf } from './analysis.js';
import { Lexicon } from './lexicon.js';
import { MAX_QUERY_LENGTH } from './limits.js';
import { Postings } from './postings.js';
import { type Query, readQuery } from './query.js';
import { TermCounter } from './terms.js';
import { wordsOf } from './words.js';

export { DEFAULT_LIMIT, MAX_LIMIT, MAX_QUERY_LENGTH } from './limits.js';

export interface SearchIndex {
  /** The best matches first, or none. Only the first `MAX_QUERY_LENGTH` characters are read. */
  search(query: string, limit: number): Tool[];
}

/** By what share a score grows when the query has all of the tool's name. */
const WHOLE_NAME = 0.75;

/** How much of its greater rarity a related term keeps. A rare synonym of a common word is no rare request. */
const RARER_SENSE = 0.5;

/** An index of exactly these tools: no other tool of the catalog changes a match or its place. */
export function* indexInSteps(visible: readonly Tool[], { schemas }: Pick<Catalog, 'schemas'>): Steps<SearchIndex> {
  // Tools that score alike come in this order.
  const tools = visible.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const counter = new TermCounter();
  const analyses: Analysis[] = [];
  const nameWords = new Set<string>();
  for (const tool of tools) {
    analyses.push(analysisOf(tool, schemas, counter));
    for (const word of wordsOf(tool.name)) nameWords.add(word);
    yield;
  }
  const texts = yield* Postings.inSteps(analyses);
  const shares = [];
  for (const { subject } of analyses) {
    const rarities = subject.map((term) => rarityOf(texts.count(term), tools.length));
    const total = rarities.reduce((sum, rarity) => sum + rarity, 0);
    shares.push({ terms: subject, weights: rarities.map((rarity) => rarity / total) });
    yield;
  }
  const names = yield* Postings.inSteps(shares);
  const lexicon = yield* Lexicon.inSteps(texts.terms(), nameWords, (term) => texts.count(term) > 0);
  return new Index(tools, analyses, texts, names, lexicon);
}

/** BM25's inverse document frequency. */
function rarityOf(count: number, total: number): number {
  return Math.log(1 + (total - count + 0.5) / (count + 0.5));
}

class Index implements SearchIndex {
  private readonly places: Map<string, number>;
  private readonly actions: Uint8Array;
  private readonly priors: Float32Array;
  // A number for each tool. A search never pauses, so every search can use the same ones.
  private readonly scores: Float32Array;
  private readonly best: Float32Array;
  private readonly coverage: Float32Array;

  constructor(
    private readonly tools: Tool[],
    analyses: Analysis[],
    private readonly texts: Postings,
    /** Each term's share of a tool's name. */
    private readonly names: Postings,
    private readonly lexicon: Lexicon,
  ) {
    this.places = new Map(tools.map(({ name }, place) => [name, place]));
    this.actions = Uint8Array.from(analyses, ({ action }) => ACTIONS.indexOf(action));
    this.priors = Float32Array.from(analyses, ({ prior }) => prior);
    this.scores = new Float32Array(tools.length);
    this.best = new Float32Array(tools.length);
    this.coverage = new Float32Array(tools.length);
  }

  search(whole: string, limit: number): Tool[] {
    const text = whole.slice(0, MAX_QUERY_LENGTH);
    const query = readQuery(text, this.lexicon);
    this.match(query);
    this.weigh(query);
    for (const place of this.namedIn(text)) this.scores[place] = Number.POSITIVE_INFINITY;
    return highest(this.scores, limit).map((place) => this.tools[place] as Tool);
  }

  private match({ concepts, brevity }: Query): void {
    const { texts, names, tools, scores, best, coverage } = this;
    const meant = new Map<string, number>();
    const trust = Math.sqrt(brevity);
    scores.fill(0);
    for (const { weight, own, others } of concepts) {
      const rivals = others.length > 0 ? best.fill(0) : undefined;
      let ownRarity = Number.POSITIVE_INFINITY;
      if (own !== undefined) {
        ownRarity = rarityOf(texts.count(own), tools.length);
        texts.add(own, weight * ownRarity, scores, rivals);
        meant.set(own, 1);
      }
      for (const [term, likeness] of others) {
        const sureness = likeness * trust;
        const rarity = rarityOf(texts.count(term), tools.length);
        const excess = Math.max(0, rarity - ownRarity);
        texts.add(term, weight * sureness * (rarity - excess * (1 - RARER_SENSE)), scores, rivals);
        meant.set(term, Math.max(meant.get(term) ?? 0, Math.min(sureness, 1)));
      }
    }
    coverage.fill(0);
    for (const [term, sureness] of meant) names.add(term, sureness, coverage);
  }

  private weigh({ intent, brevity }: Query): void {
    const { scores, coverage, actions, priors } = this;
    const fits = ACTIONS.map((action) => 1 + brevity * intentBoost(intent, action));
    for (let place = 0; place < scores.length; place++) {
      const named = 1 + WHOLE_NAME * (coverage[place] as number);
      const fit = fits[actions[place] as number] as number;
      scores[place] = (scores[place] as number) * named * fit * (priors[place] as number);
    }
  }

  /** A name of one plain word, such as `search`, counts only if it is the whole query. */
  private namedIn(text: string): number[] {
    const tokens = text.match(/[\w-]+/g) ?? [];
    const names = tokens.length === 1 ? tokens : tokens.filter((token) => /_|[a-z][A-Z]/.test(token));
    return names.flatMap((name) => this.places.get(name) ?? []);
  }
}

/** The places of the highest scores above 0, without sorting them all. */
function highest(scores: Float32Array, limit: number): number[] {
  const places: number[] = [];
  let least = 0;
  for (let place = 0; place < scores.length; place++) {
    const score = scores[place] as number;
    if (score <= least) continue;
    let [from, to] = [0, places.length];
    while (from < to) {
      const middle = (from + to) >> 1;
      if ((scores[places[middle] as number] as number) >= score) from = middle + 1;
      else to = middle;
    }
    places.splice(from, 0, place);
    if (places.length > limit) places.pop();
    if (places.length === limit) least = scores[places.at(-1) as number] as number;
  }
  return places;
}
