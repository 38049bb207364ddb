import fc from 'fast-check';
import { dump, load } from 'js-yaml';
import { expect, test } from 'vitest';
import { parseDocument } from '../../../src/compiler/load/document.js';
import { needed } from '../../../src/importers/merge/causes.js';
import { edited } from '../../../src/importers/merge/edit.js';
import { outlineOf } from '../../../src/importers/merge/outline.js';
import { threeWay, UNKNOWN } from '../../../src/importers/merge/three-way.js';

const SEEDED = { seed: 14, numRuns: 300 };
const plain = (value) => JSON.parse(JSON.stringify(value));
const some = (...items) => fc.subarray(items, { minLength: 1 });
const { schema } = fc.letrec((tie) => ({
  leaf: fc.record(
    {
      type: fc.constantFrom('string', 'integer'),
      description: fc.constantFrom(
        'Short.',
        'One text that is long enough for a digest.',
        'Another that is as long as that.',
      ),
      maximum: fc.constantFrom(1, 2),
      enum: some('a', 'b', 'c'),
    },
    { requiredKeys: [] },
  ),
  object: fc
    .tuple(fc.dictionary(fc.constantFrom('x', 'y', 'type'), tie('schema'), { minKeys: 1 }), some('x', 'y', 'type'))
    .map(([properties, names]) => {
      const required = names.filter((name) => name in properties);
      return { type: 'object', properties, ...(required.length > 0 && { required }) };
    }),
  union: fc.record({ anyOf: fc.array(tie('leaf'), { minLength: 1, maxLength: 2 }) }),
  schema: fc.oneof({ maxDepth: 2 }, tie('leaf'), tie('object'), tie('object'), tie('union')),
}));
const value = schema.map(plain);
const merge = (base, ours, theirs, policy?) => threeWay(outlineOf(base), ours, theirs, policy);

test('a change that one side made is the result, without a conflict', () => {
  fc.assert(
    fc.property(value, value, (base, changed) => {
      for (const merged of [merge(base, changed, base), merge(base, base, changed), merge(base, changed, changed)])
        expect([merged.value, merged.conflicts]).toEqual([changed, []]);
    }),
    SEEDED,
  );
});

test('merging the same source again changes nothing, and has no new conflict', () => {
  fc.assert(
    fc.property(value, value, value, (base, ours, theirs) => {
      const first = merge(base, ours, theirs);
      const again = merge(theirs, first.value, theirs, { open: first.conflicts.map(({ path }) => path) });
      expect([again.value, again.conflicts.filter(({ isOld }) => !isOld)]).toEqual([first.value, []]);
    }),
    SEEDED,
  );
});

test('changes to different keys both arrive', () => {
  fc.assert(
    fc.property(value, value, value, value, (a, b, ours, theirs) => {
      expect(merge({ a, b }, { a: ours, b }, { a, b: theirs }).value).toEqual({ a: ours, b: theirs });
    }),
    SEEDED,
  );
});

test('without a record ours stays and any difference is reported, and overwriting gives theirs', () => {
  fc.assert(
    fc.property(value, value, (ours, theirs) => {
      const kept = threeWay(UNKNOWN, ours, theirs);
      expect(kept.value).toEqual(ours);
      const open = kept.conflicts.map(({ path }) => path);
      expect(threeWay(UNKNOWN, ours, theirs, { overwrites: () => true }).value).toEqual(theirs);
      expect(merge(theirs, ours, theirs, { open, overwrites: () => true }).value).toEqual(theirs);
    }),
    SEEDED,
  );
});

test('an edited file holds the wanted value and every comment, in any layout', () => {
  const key = fc.constantFrom('a', 'b', '200', 'x y', '#k', 'null');
  const scalar = fc.constantFrom(
    1,
    null,
    true,
    '',
    'no',
    'a # b',
    '- c',
    'two\n# lines\n',
    'word '.repeat(30).trim(),
    '{x}',
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof({ maxDepth: 3 }, scalar, fc.array(tie('tree'), { maxLength: 3 }), fc.dictionary(key, tie('tree'))),
  }));
  const file = fc.dictionary(key, tree, { minKeys: 1 }).map(plain);
  const layout = fc.record({
    indent: fc.constantFrom(2, 4),
    flowLevel: fc.constantFrom(-1, 2),
    seqNoIndent: fc.boolean(),
  });
  fc.assert(
    fc.property(file, file, layout, fc.constantFrom('\n', '\r\n'), (old, wanted, options, end) => {
      let notes = 0;
      const commented = dump(old, options).replace(/^( *)(- )?(a|b):( 1| true|)$/gm, (line, indent) => {
        notes += 2;
        return `${indent}# note ${notes - 1}.\n${line} # note ${notes}.`;
      });
      const text = edited({ file: 'a.yaml', text: commented.replaceAll('\n', end), value: old }, wanted);
      expect(load(text)).toEqual(wanted);
      expect(new Set(text.match(/# note \d+\./g)).size).toBe(notes);
      expect(text.replaceAll(end, '')).not.toMatch(/[\r\n]/);
    }),
    SEEDED,
  );
});

test.each([
  ['a:   1   # One.\n\nb: [x, y]\n', { a: 2, b: ['x', 'z'] }, 'a:   2   # One.\n\nb: [x, z]\n'],
  ['\uFEFF---\na:\n- x\n# Why.\n- w\n---\n', { a: ['w', 'z'] }, '\uFEFF---\na:\n# Why.\n- w\n- z\n---\n'],
  ['a: &n\n  k: 1\nb: *n\nc: 1', { a: { k: 1 }, b: { k: 1 }, c: 2 }, 'a: &n\n  k: 1\nb: *n\nc: 2'],
  ['a: &n\n  k: 1\nb: *n\n', { a: { k: 2 }, b: { k: 1 } }, 'a: &n\n  k: 2\nb: { k: 1 }\n'],
  ['a: &n { k: 1 }\nb:\n  <<: *n\n', { a: { k: 1 }, b: { k: 2 } }, 'a: &n { k: 1 }\nb:\n  <<: *n\n  k: 2\n'],
])('%j is changed only where its value is', (text, wanted, expected) => {
  expect(edited({ file: 'a.yaml', text, value: parseDocument(text.replace('\uFEFF', ''), 'a.yaml') }, wanted)).toBe(
    expected,
  );
});

test('the search for causes finds exactly those that are needed', () => {
  const all = [...Array(40).keys()];
  fc.assert(
    fc.property(fc.subarray(all, { minLength: 1, maxLength: 5 }), (causes) => {
      expect(needed(all, (some) => causes.every((it) => some.includes(it))).reverse()).toEqual(causes);
    }),
    SEEDED,
  );
});

test('a .json file stays JSON, with its indent', () => {
  const text = '{\n\t"a": 1\n}\n';
  expect(edited({ file: 'a.json', text, value: { a: 1 } }, { a: 2 })).toBe('{\n\t"a": 2\n}\n');
});
