import { describe, expect, test } from 'vitest';
import { relatedTo } from '../../src/search/vocabulary/index.js';
import { termOf } from '../../src/search/vocabulary/keys.js';
import { wordsOf } from '../../src/search/words.js';

const weightOf = (said, meant) => new Map(relatedTo(wordsOf(said))).get(termOf(wordsOf(meant))) ?? 0;

describe('the vocabulary', () => {
  test.each([
    ['a spelling', 'colour', 'color', 1],
    ['an irregular form', 'bought', 'buy', 1],
    ['an abbreviation', 'PRs', 'pull request', 1],
    ['a synonym', 'coupon', 'discount', 0.8],
    ['a plural', 'replies', 'answer', 0.8],
    ['a tense', 'pinned', 'stick', 0.8],
    ['the base of a form that has its own entry', 'shipped', 'deliver', 0.64],
    ['a phrase in any tense', 'getting rid of', 'delete', 0.6],
    ['a loose relation', 'refund', 'credit', 0.4],
  ])('knows %s', (_, said, meant, weight) => {
    expect(weightOf(said, meant)).toBe(weight);
  });

  test.each([
    ['a synonym', 'inexpensive', 'cheap'],
    ['a derivation', 'dental', 'dentistry'],
    ["the thesaurus's links for a derived word", 'cancellation', 'abort'],
  ])('has %s from WordNet', (_, said, meant) => {
    expect(weightOf(said, meant)).toBeGreaterThan(0);
  });

  test('leads from an everyday word to a technical one, and not back', () => {
    expect(weightOf('umbrella', 'weather')).toBe(0.6);
    expect(weightOf('weather', 'umbrella')).toBe(0);
  });

  test('tells apart words that share a stem', () => {
    expect([weightOf('important', 'priority'), weightOf('import', 'priority')]).toEqual([0.6, 0]);
    expect([weightOf('import', 'upload'), weightOf('important', 'upload')]).toEqual([0.8, 0]);
  });

  test.each(['xyzzy', '__proto__', '請求'])('has nothing for %s', (word) => {
    expect(relatedTo([word])).toEqual([]);
  });
});
