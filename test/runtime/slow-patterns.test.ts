import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isLinear, TOO_LONG, withinTime } from '../../dist/runtime/slow-patterns.js';

test('the usual patterns of ids and addresses need no deadline', () => {
  const usual = ['^cus_\\d+$', '^[a-z]+_[0-9]+$', '^\\d+\\.\\d+\\.\\d+$', '^https?://\\S+$', '^[^@]+@[^@]+$'];
  expect(usual.filter(isLinear)).toEqual(usual);
});

test('a pattern that can go back and try again needs one', () => {
  const slow = [
    '\\d+$',
    '^\\w+_\\w+$',
    '^.+@.+$',
    '^a+b?a+$',
    '^a+b{0}a+$',
    '^[a+b]+[ab]+$',
    '^(a+)+$',
    '^a+|a+$',
    '^.+a+_$',
  ];
  expect(slow.filter(isLinear)).toEqual([]);
});

test('a pattern that is called linear gets through a long text at once', () => {
  const atom = fc.constantFrom('a', '_', '\\.', '.', '\\w', '[a-z]', '[^_]', '[a+_]');
  const piece = fc.tuple(atom, fc.constantFrom('', '+', '*', '?', '+?', '{0}', '{1,}')).map((it) => it.join(''));
  const row = fc.array(piece, { minLength: 2, maxLength: 6 }).map((pieces) => `^${pieces.join('')}$`);
  const texts = ['a', '_', '.', 'a_', 'a.'].map((unit) => `${unit.repeat(200_000)}\n!`);
  // A quadratic pattern would take a minute, and a linear one takes a millisecond.
  const isQuick = (pattern) => withinTime(10_000, () => texts.map((it) => RegExp(pattern, 'u').test(it))) !== TOO_LONG;
  fc.assert(fc.property(row.filter(isLinear), isQuick), { seed: 1, numRuns: 500, endOnFailure: true });
});
