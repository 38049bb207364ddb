import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { toStrictJsonSchema } from 'openai/lib/transform';
import { adapt, checkDialect } from 'toolc';
import { expect } from 'vitest';

export const DIALECTS = ['openai', 'openai-strict', 'anthropic', 'anthropic-strict', 'gemini', 'mcp'];

const ajv = addFormats(
  new Ajv2020({
    strict: false,
    ownProperties: true,
    allErrors: true,
    logger: false,
    inlineRefs: false,
    // Without the loop, a required property whose name is empty is never missed under `if` or `not`.
    loopRequired: 1,
    code: { optimize: false },
  }),
);

// Ajv's own keyword miscounts after a part that fails, so the specification's rule is spelt out here.
ajv.removeKeyword('unevaluatedProperties').addKeyword({
  keyword: 'unevaluatedProperties',
  type: 'object',
  errors: false,
  compile(others, { unevaluatedProperties, ...parent }, { schemaEnv }) {
    const { $defs = {} } = schemaEnv.root.schema;
    const compiled = new Map();
    const fits = (part, value) => {
      if (!compiled.has(part)) compiled.set(part, ajv.compile({ allOf: [part], $defs }));
      return compiled.get(part)(value);
    };
    const evaluates = (part, value, key) => {
      if (part.additionalProperties !== undefined || part.unevaluatedProperties !== undefined) return true;
      if (Object.hasOwn(part.properties ?? {}, key)) return true;
      if (Object.keys(part.patternProperties ?? {}).some((pattern) => new RegExp(pattern, 'u').test(key))) return true;
      const applied = [
        part.$ref && $defs[part.$ref.split('/').pop()],
        ...[part.allOf, part.anyOf, part.oneOf].flat(),
        ...(part.if === undefined ? [] : fits(part.if, value) ? [part.if, part.then] : [part.else]),
        ...Object.entries(part.dependentSchemas ?? {}).map(([name, it]) => Object.hasOwn(value, name) && it),
      ];
      return applied.some((it) => it && evaluates(it, value, key) && fits(it, value));
    };
    return (value) => Object.keys(value).every((key) => evaluates(parent, value, key) || fits(others, value[key]));
  },
});

/** Ajv with none of toolc's own set-up. */
export const validatorOf = (schema) => ajv.compile(schema);

/** Holds every dialect of `schema` to the laws, for arguments that are `valid` and that are `invalid`. */
export function expectLaws(schema, valid, invalid = []) {
  const oneDecoder = adapt(schema, 'mcp').decode;
  for (const dialect of DIALECTS) {
    const { schema: wire, strict, encode, decode } = adapt(schema, dialect);
    const about = (value) =>
      `${dialect}\nsource ${JSON.stringify(schema)}\nwire ${JSON.stringify(wire)}\nvalue ${JSON.stringify(value)}`.slice(
        0,
        9000,
      );
    expect(checkDialect(wire, strict ? dialect : dialect.replace('-strict', '')), about()).toEqual([]);
    if (dialect === 'openai-strict') {
      expect(strict, about()).toBe(true);
      expect(toStrictJsonSchema(wire), about()).toEqual(wire);
    }
    const fits = validatorOf(wire);
    for (const value of valid) {
      const sent = JSON.parse(JSON.stringify(encode(value)));
      expect(fits(sent) || fits.errors, about([value, sent])).toBe(true);
      expect(attempt(decode, sent), about([value, sent])).toBe(canonical(value));
      expect(attempt(oneDecoder, sent), about([value, sent])).toBe(canonical(value));
      expect(decode(value), about(value)).toBe(value);
    }
    for (const value of invalid) expect(() => decode(value), about(value)).toThrow('Invalid arguments');
  }
}

function attempt(decode, sent) {
  try {
    return canonical(decode(sent));
  } catch (error) {
    return error.stack;
  }
}

/** Compares own keys alone, `__proto__` among them, in any order. */
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}
