import { adapt, checkDialect } from 'toolc';
import { expect, test } from 'vitest';
import { walkSchema } from '../../dist/schema/walk.js';

const PLACES = {
  value: (pattern) => [{ type: 'string', pattern }, (text) => text],
  item: (pattern) => [
    { type: 'array', items: { anyOf: [{ type: 'string', pattern }, { type: 'null' }] } },
    (text) => [text],
  ],
  propertyNames: (pattern) => [{ type: 'object', propertyNames: { pattern } }, (text) => ({ [text]: 1 })],
  patternProperties: (pattern) => [
    { type: 'object', patternProperties: { [pattern]: { type: 'integer' } }, additionalProperties: false },
    (text) => ({ [text]: 1 }),
  ],
};
const OPENAI = ['openai', 'openai-strict'];
const ALL = [...OPENAI, 'anthropic-strict', 'gemini'];

function wireOf(value, dialect) {
  const { schema, decode } = adapt({ type: 'object', properties: { value }, required: ['value'] }, dialect);
  const [patterns, words] = [[], []];
  walkSchema(schema, (node) => {
    patterns.push(...[node.pattern ?? []].flat(), ...Object.keys(node.patternProperties ?? {}));
    words.push(node.description);
  });
  return { schema, decode, patterns, words: words.join(' ').replaceAll('\\\\', '\\') };
}

test.each([
  ['^[\\p{L} ]+$', 'Müller', ALL],
  ['^\\P{P}$', 'a', ALL],
  ['^(?<year>\\d{4})$', '1999', ALL],
  ['^(a)\\1$', 'aa', ALL],
  ['^(?!b)\\w$', 'a', ALL],
  ['(?<=a)b', 'ab', ALL],
  ['^\\u{1F600}$', '😀', ALL],
  ['^a[^]$', 'ab', ALL],
  ['^[\\w-.]+$', 'a.b', ALL],
  ['^[a-z]{1,100000}$', 'a', ['openai-strict', 'anthropic-strict']],
  ['^([a-z]{1,63}\\.){1,125}$', 'a.', ['openai-strict', 'anthropic-strict']],
  ['\\ba\\b', 'a', ['anthropic-strict']],
])('%s moves to the description wherever it stands, and is still enforced', (pattern, valid, dialects) => {
  for (const dialect of dialects) {
    for (const [place, make] of Object.entries(PLACES)) {
      const [value, holding] = make(pattern);
      const { schema, decode, patterns, words } = wireOf(value, dialect);
      expect(patterns, `${dialect} ${place}`).toEqual([]);
      expect(words, `${dialect} ${place}`).toContain(pattern);
      expect(checkDialect(schema, dialect)).toEqual([]);
      expect(decode({ value: holding(valid) })).toEqual({ value: holding(valid) });
      expect(() => decode({ value: holding('!') })).toThrow('Invalid arguments');
    }
  }
});

test.each(['^[a-z]{1,64}$', '^(?:a|b)+?$', '^[(?=]\\\\p\\\\1$', '^\\u00e9\\x41$'])('%s stays a pattern', (pattern) => {
  for (const dialect of [...OPENAI, 'anthropic', 'anthropic-strict'])
    expect(wireOf({ type: 'string', pattern }, dialect).patterns).toEqual([pattern]);
});
