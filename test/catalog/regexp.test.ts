import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TIMED_OUT, withinTime } from '../../dist/base/deadline.js';
import { costOf } from '../../dist/base/regexp/cost.js';
import { linearTest } from '../../dist/base/regexp/linear.js';
import { tokensOf, toRegExp } from '../../dist/base/regexp/syntax.js';
import { Validator } from '../../dist/schema/validator.js';
import { PatternRunner } from '../../dist/workers/patterns/runner.js';

const options = (numRuns) => ({ seed: Number(process.env.SEED ?? 1), numRuns, endOnFailure: true });
const isLinear = (pattern) => costOf(pattern)(1e6) < 1e9;

function compiles(pattern) {
  try {
    return toRegExp(pattern) instanceof RegExp;
  } catch {
    return false;
  }
}

function patternsOf(atoms, repeats, groups) {
  const { choice } = fc.letrec((tie) => ({
    part: fc.oneof(
      { maxDepth: 2, withCrossShrink: true },
      { weight: 4, arbitrary: fc.constantFrom(...atoms) },
      { weight: 1, arbitrary: fc.tuple(fc.constantFrom(...groups), tie('choice')).map((it) => `${it.join('')})`) },
    ),
    row: fc
      .array(fc.tuple(tie('part'), fc.constantFrom('', '', ...repeats)), { maxLength: 4 })
      .map((it) => it.flat().join('')),
    choice: fc.oneof(
      tie('row'),
      tie('row'),
      fc.tuple(tie('row'), tie('row')).map((it) => it.join('|')),
    ),
  }));
  return fc
    .tuple(fc.constantFrom('^', '^', ''), choice, fc.constantFrom('$', '$', ''))
    .map((it) => it.join(''))
    .filter(compiles);
}

test('the usual patterns of ids and addresses are known to be linear', () => {
  const usual = ['^cus_\\d+$', '^[a-z]+_[0-9]+$', '^\\d+\\.\\d+\\.\\d+$', '^https?://\\S+$', '^[^@]+@[^@]+$'];
  usual.push('^(draft|sent|paid)$', '^\\+?\\d{7,15}$', '^[\\p{L} ]{1,200}$');
  expect(usual.filter(isLinear)).toEqual(usual);
});

test('a pattern that can go back and try again is not', () => {
  const slow = ['\\d+$', '^\\w+_\\w+$', '^.+@.+$', '^a+b?a+$', '^a+b{0}a+$', '^[a+b]+[ab]+$', '^(a+)+$', '^a+|a+$'];
  slow.push('^.+a+_$', '^(a|a){40}$', '^((?!a+b).)*$', '^(a*)\\1$', '^(((){999}){999}){999}$');
  expect(slow.filter(isLinear)).toEqual([]);
});

test('a text that is short enough for its pattern to be called cheap is matched at once', () => {
  const atoms = ['a', '_', '\\.', '.', '\\w', '[a-z]', '[^_]', '[a+_]', '$', '\\b'];
  const patterns = patternsOf(atoms, ['+', '*', '?', '+?', '{0}', '{1,}', '{2,5}', '{0,30}'], ['(', '(?=', '(?!']);
  const property = fc.property(patterns, (pattern) => {
    const length = [200_000, 1000, 100, 40].find((it) => costOf(pattern)(it) < 2e6) ?? 0;
    const texts = ['a', '_', '.', 'a_', 'a.'].map((unit) => `${unit.repeat(length / unit.length)}\n!`);
    // One power more than was reckoned would take a minute, and what was reckoned takes a millisecond.
    return withinTime(10_000, () => texts.map((it) => toRegExp(pattern).test(it))) !== TIMED_OUT;
  });
  fc.assert(property, options(600));
});

test("the linear engine agrees with JavaScript's, in both of its syntaxes", () => {
  const atoms = String.raw`a b . \s \S \w \W \d \b \B ^ $ é 😀 \n \0 \cJ \x61 \u00e9 \u{1F600} \uD83D\uDE00 \uD83D \p{L}
    \P{Lu} \p{Script=Greek} [^] [] [a-c] [^\s] [\w-] [😀-😎] [^😀] [\b] [[:alpha:]] [\]\\] \_ \z \A \Q [\w-.] { a{,2} ]`;
  const patterns = patternsOf(
    atoms.split(/\s+/),
    ['*', '+', '?', '*?', '{2}', '{0}', '{1,2}', '{1,5000}'],
    ['(', '(?:', '(?<n>'],
  );
  const characters = [...'aabAz_-1 \t\n\r\v\0\b\u00a0\u2028\ufeff\u0085éÉλ٣😀😎:]{\\', '\ud83d', '\ude00'];
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...characters), maxLength: 4 }), {
    minLength: 20,
    maxLength: 20,
  });
  const seen = { true: 0, false: 0 };
  const property = fc.property(patterns, texts, (pattern, all) => {
    expect(tokensOf(pattern).reduce((joined, { text }) => joined + text, '')).toBe(pattern);
    const linear = linearTest(pattern, all);
    const { flags } = toRegExp(pattern);
    // V8 also starts a search between the halves of a pair, which the standard does not.
    const native = new RegExp(`^[^]*?(?:${pattern})`, flags);
    for (const text of all) {
      expect(linear(text), JSON.stringify([pattern, text])).toBe(native.test(text));
      seen[native.test(text)]++;
    }
  });
  fc.assert(property, options(600));
  expect(Math.min(seen.true, seen.false)).toBeGreaterThan(1000);
});

test('guessing at costly matches never changes what a check says', async () => {
  // The lookbehind makes each of them count as costly.
  const pattern = fc.constantFrom('^a', 'b$', '^[ab]*$', 'c').map((it) => `(?<!x)${it}`);
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.record({ pattern }),
      fc.record({ not: tie('schema') }),
      fc.record({ oneOf: fc.tuple(tie('schema'), tie('schema')) }),
      fc.record({ if: tie('schema'), else: tie('schema') }),
      fc.record({ patternProperties: fc.dictionary(pattern, tie('schema')), additionalProperties: tie('schema') }),
    ),
  }));
  const text = fc.string({ unit: fc.constantFrom(...'abc'), maxLength: 3 });
  const runner = new PatternRunner();
  const property = fc.asyncProperty(schema, fc.oneof(text, fc.dictionary(text, text)), async (it, value) => {
    const validator = new Validator(it);
    expect(await runner.run(value, (sent) => validator.problems(sent))).toEqual(validator.problems(value));
  });
  await fc.assert(property, options(200));
});

test('a large map whose keys choose their schemas is checked in a few runs', async () => {
  const patternProperties = { '^(n+_?)+\\d+$': { type: 'number' }, '^(s+_?)+\\d+$': { type: 'string' } };
  const validator = new Validator({ patternProperties, additionalProperties: false });
  const map = Object.fromEntries(Array.from({ length: 5000 }, (_, i) => (i % 2 ? [`n${i}`, i] : [`s${i}`, 'text'])));
  expect(await new PatternRunner().run(map, (it) => validator.accepts(it))).toBe(true);
});
