import type { Steps } from '../base/steps.js';

/** The terms of one tool, each with a weight. */
interface Weighted {
  terms: readonly string[];
  weights: ArrayLike<number>;
}

/** For each term, the tools that have it. All terms share two typed arrays, in which each has a range. */
export class Postings {
  private constructor(
    private readonly ids: Map<string, number>,
    private readonly starts: Uint32Array,
    private readonly tools: Uint32Array,
    private readonly weights: Float32Array,
  ) {}

  /** A tool is known by its place in `all`. */
  static *inSteps(all: readonly Weighted[]): Steps<Postings> {
    const size = all.reduce((sum, { terms }) => sum + terms.length, 0);
    const ids = new Map<string, number>();
    const counts: number[] = [];
    const idAt = new Uint32Array(size);
    let at = 0;
    for (const { terms } of all) {
      for (const term of terms) {
        let id = ids.get(term);
        if (id === undefined) {
          id = counts.push(0) - 1;
          ids.set(term, id);
        }
        counts[id] = (counts[id] as number) + 1;
        idAt[at++] = id;
      }
      yield;
    }
    const starts = new Uint32Array(counts.length + 1);
    for (const [id, count] of counts.entries()) starts[id + 1] = (starts[id] as number) + count;

    const postings = new Postings(ids, starts, new Uint32Array(size), new Float32Array(size));
    const free = starts.slice();
    at = 0;
    for (const [tool, { weights }] of all.entries()) {
      for (let term = 0; term < weights.length; term++) {
        const place = (free[idAt[at++] as number] as number)++;
        postings.tools[place] = tool;
        postings.weights[place] = weights[term] as number;
      }
      yield;
    }
    return postings;
  }

  terms(): Iterable<string> {
    return this.ids.keys();
  }

  /** How many tools have the term. */
  count(term: string): number {
    const id = this.ids.get(term);
    return id === undefined ? 0 : (this.starts[id + 1] as number) - (this.starts[id] as number);
  }

  /**
   * Adds `factor` times the term's weight to each tool's sum. With `best`, a tool gains only what that exceeds its best
   * so far by, so that of several terms only one counts.
   */
  add(term: string, factor: number, sums: Float32Array, best?: Float32Array): void {
    const id = this.ids.get(term);
    if (id === undefined) return;
    const { tools, weights } = this;
    for (let at = this.starts[id] as number, end = this.starts[id + 1] as number; at < end; at++) {
      const tool = tools[at] as number;
      const value = factor * (weights[at] as number);
      const gain = best ? value - (best[tool] as number) : value;
      if (gain <= 0) continue;
      sums[tool] = (sums[tool] as number) + gain;
      if (best) best[tool] = value;
    }
  }
}
