import fc from 'fast-check';
import { Validator } from '../../dist/schema/validator.js';
import { walkSchema } from '../../dist/schema/walk.js';

// Few keys and few values, so that a default often matters to another keyword.
const KEYS = ['a', 'b', 'c'];
const key = fc.constantFrom(...KEYS);
const keys = fc.subarray(KEYS, { minLength: 1, maxLength: 2 });
const record = (model) => fc.record(model, { noNullPrototype: true });
const byKey = (value) => fc.dictionary(key, value, { minKeys: 1, maxKeys: 2, noNullPrototype: true });
const merged = (parts) => Object.assign({}, ...parts);
const ref = { $ref: '#/$defs/A' };

function schemaAt(depth, mayRefer) {
  const plain = fc.oneof(
    record({ required: keys }),
    record({ properties: byKey(fc.constantFrom({ default: 1 }, { type: 'integer', default: 2 })) }),
    record({ properties: byKey(fc.constantFrom({ default: 1 }, { const: 1 }, { const: 2 }, { ...ref, default: {} })) }),
    record({ dependentRequired: byKey(keys) }),
    fc.constantFrom(
      ...[{ maxProperties: 2 }, { minProperties: 2 }, { propertyNames: { enum: ['a', 'b'] } }, { uniqueItems: true }],
      ...[{ additionalProperties: false }, { unevaluatedProperties: false }, { enum: [{}, { a: 1 }, 1, [{}]] }],
      ...[{ type: 'object' }, { type: 'object' }, { maxContains: 1 }, mayRefer ? ref : {}],
      ...[1, 2].map((tag) => ({ properties: { a: { const: tag }, b: { default: tag } }, required: ['a'] })),
    ),
  );
  if (depth === 0) return fc.array(plain, { minLength: 1, maxLength: 2 }).map(merged);
  const part = schemaAt(depth - 1, mayRefer);
  const member = fc
    .tuple(schemaAt(depth - 1, true), fc.constantFrom({}, {}, { default: {} }, { default: [{}] }))
    .map(merged);
  const parts = fc.array(part, { minLength: 2, maxLength: 3 });
  const nested = fc.oneof(
    ...['allOf', 'anyOf', 'oneOf'].map((keyword) => record({ [keyword]: parts })),
    ...['additionalProperties', 'unevaluatedProperties', 'items', 'unevaluatedItems', 'contains'].map((keyword) =>
      record({ [keyword]: member }),
    ),
    { weight: 3, arbitrary: record({ properties: byKey(member) }) },
    record({ patternProperties: record({ '^[ab]': member }) }),
    record({ prefixItems: fc.tuple(member) }),
    record({ not: part }),
    fc.record({ if: part, then: part, else: part }, { requiredKeys: ['if'], noNullPrototype: true }),
    record({ dependentSchemas: byKey(part) }),
  );
  return fc.array(fc.oneof(plain, nested, nested), { minLength: 1, maxLength: 3 }).map(merged);
}

function typed(node) {
  if (node.properties || node.required || node.items || node.if || node.dependentSchemas)
    node.type ??= ['object', 'array', 'integer'];
}

/** Inputs whose defaults lie among all the keywords that they could offend. Each fits its own schema, as `check` asks. */
export const randomDefaults = fc.tuple(schemaAt(2, true), schemaAt(1, false)).map(([it, A]) => {
  const schema = JSON.parse(JSON.stringify({ properties: { it }, required: ['it'], $defs: { A } }));
  // Types take a schema with `properties` and no `type` for an object's, though any other value fits it too.
  walkSchema(schema.properties.it, typed);
  walkSchema(schema.$defs.A, typed);
  const validator = new Validator(schema);
  walkSchema(schema, (node) => {
    if ('default' in node && !validator.accepts(node.default, node)) delete node.default;
  });
  return schema;
});

export function randomValue(random) {
  const value = (depth) => {
    const kind = depth === 0 ? 3 + random(4) : depth > 2 ? random(3) : random(6);
    if (kind < 3) return [1, 2, {}][kind];
    if (kind === 3) return Array.from({ length: random(4) }, () => value(depth + 1));
    return Object.fromEntries(KEYS.filter(() => random(3) === 0).map((name) => [name, value(depth + 1)]));
  };
  return { it: value(0) };
}
