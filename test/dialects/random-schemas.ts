import fc from 'fast-check';
import { Validator } from '../../dist/schema/validator.js';

// Few keys and few values, so that the branches of a union often clash.
const PLAIN_KEYS = ['a', 'b', 'c', 'kind', 'constructor', 'a__json', 'other', 'item_0'];
const ODD_KEYS = [...PLAIN_KEYS, 'x-y', 'p[q]', ''];
const SCALARS = [null, true, false, 0, 1, 2.5, '', 'x', 'X', 'y', '1', '{}', '[1]', 'null', 'say "hi"'];

function schemas(keys) {
  const key = fc.constantFrom(...keys);
  const some = (arbitrary, minLength, maxLength) => fc.array(arbitrary, { minLength, maxLength });
  const maybe = (keywords) => fc.record(keywords, { requiredKeys: [], noNullPrototype: true });
  const join = (...parts) => fc.tuple(...parts).map((all) => Object.assign({}, ...all));
  const rarely = (arbitrary) => fc.oneof({ weight: 5, arbitrary: fc.constant({}) }, arbitrary);
  const leaf = fc.oneof(
    fc
      .constantFrom(
        'string',
        'integer',
        'number',
        'boolean',
        'null',
        'object',
        'array',
        ['string', 'null'],
        ['integer', 'object'],
      )
      .map((type) => ({ type })),
    fc.constantFrom(
      true,
      {},
      { type: 'string', maxLength: 1 },
      { minimum: 1 },
      { type: 'string', pattern: '^(?!y)' },
      { not: { type: 'null' } },
    ),
    fc
      .uniqueArray(fc.constantFrom(...SCALARS, { a: null }, []), { minLength: 1, maxLength: 3 })
      .map((values) => ({ enum: values })),
    fc.constantFrom('x', 'y', 1).map((value) => ({ const: value })),
    fc.constantFrom({ $ref: '#/$defs/A' }, { $ref: '#/$defs/B', description: 'A B.' }),
  );
  return fc.letrec((tie) => {
    const nested = fc.oneof(
      { maxDepth: 2, depthIdentifier: 'schema' },
      { weight: 6, arbitrary: leaf },
      tie('object'),
      tie('array'),
      tie('union'),
      tie('map'),
    );
    const listing = join(
      fc
        .dictionary(key, nested, { minKeys: 1, maxKeys: 3, noNullPrototype: true })
        .chain((properties) => fc.subarray(Object.keys(properties)).map((required) => ({ properties, required }))),
      fc.oneof(fc.constantFrom({}, { additionalProperties: false }), rarely(maybe({ additionalProperties: nested }))),
    );
    const tagged = fc.tuple(listing, fc.constantFrom('x', 'y', 1)).map(([it, tag]) => ({
      ...it,
      properties: { ...it.properties, kind: { const: tag } },
      required: [...new Set([...it.required, 'kind'])],
    }));
    const branches = some(fc.oneof(listing, tagged), 1, 3);
    const composed = fc.oneof(
      ...['anyOf', 'oneOf', 'allOf'].map((keyword) => branches.map((it) => ({ [keyword]: it }))),
      fc.record({ if: listing, then: listing }, { noNullPrototype: true }),
      key.map((name) => ({ dependentRequired: { a: [name] } })),
    );
    return {
      nested,
      object: join(
        fc.constantFrom({ type: 'object' }, { type: 'object' }, { type: 'object' }, { type: ['object', 'null'] }, {}),
        fc.oneof(listing, composed, join(listing, composed)),
        rarely(fc.constant({ unevaluatedProperties: false })),
      ),
      map: join(
        fc.constant({ type: 'object' }),
        nested.map((it) => ({ additionalProperties: it })),
        rarely(nested.map((it) => ({ patternProperties: { '^k': it } }))),
      ),
      array: join(
        fc.constant({ type: 'array' }),
        maybe({ items: nested }),
        rarely(maybe({ prefixItems: some(nested, 1, 2), minItems: fc.nat(2) })),
      ),
      union: fc
        .tuple(fc.constantFrom('anyOf', 'oneOf'), some(nested, 2, 3))
        .map(([keyword, it]) => ({ [keyword]: it })),
    };
  });
}

/** Unions, maps, tuples, nullables, conditions and recursion, nested in each other. */
export const randomSchema = fc.oneof(
  ...[PLAIN_KEYS, ODD_KEYS].map(schemas).map(({ object, map, array }) => {
    // A definition starts with a container, so that it cannot stand for itself.
    const definition = fc.oneof(
      object,
      fc.tuple(map, array).map((it) => ({ anyOf: [{ type: 'string' }, ...it] })),
    );
    return fc
      .tuple(object, definition, definition)
      .map(([root, A, B]) => JSON.parse(JSON.stringify({ ...root, type: 'object', $defs: { A, B } })));
  }),
);

/** Makes values that may well fit `root`. An object gets only keys that its own branch names or leaves to the caller. */
export function sampler(root, random) {
  const validator = new Validator(root);
  return () => sample(root, { root, random, validator }, 0);
}

function sample(schema, context, depth) {
  // A value that misses the branch that it was made for may fit another, which does not name its keys.
  for (let attempt = 0; attempt < 3; attempt++) {
    const parts = [schema];
    const value = sampleOnce(parts, context, depth);
    if (parts.every((part) => context.validator.accepts(value, part))) return value;
  }
  return null;
}

function sampleOnce(parts, context, depth) {
  const { root, random } = context;
  const pick = (items) => items[random(items.length)];
  const any = () => pick([...SCALARS, [], {}, [null, '1'], { a: null, b__json: '1' }, JSON.parse('{"__proto__":1}')]);
  const inner = (it) => sample(it, context, depth + 1);
  for (const part of parts) {
    if (part.$ref) parts.push(root.$defs[part.$ref.split('/').pop()]);
    parts.push(...(part.allOf ?? []), ...[part.anyOf, part.oneOf].filter(Boolean).map(pick));
    if (part.if && random(2)) parts.push(part.then);
  }
  const find = (keyword) => parts.find((part) => part[keyword] !== undefined)?.[keyword];
  const namesKeys = find('properties') ?? find('dependentRequired') ?? find('if');
  if (depth > 4) return pick(SCALARS);
  if (find('const') !== undefined) return find('const');
  if (find('enum')) return pick(find('enum'));

  const type = pick([find('type') ?? (find('properties') && random(4) ? 'object' : 'any')].flat());
  if (type === 'array')
    return Array.from({ length: random(4) }, (_, index) =>
      inner(find('prefixItems')?.[index] ?? find('items') ?? true),
    );
  if (type === 'any') return namesKeys ? pick(SCALARS) : any();
  if (type !== 'object')
    return pick(SCALARS.filter((it) => (it === null ? 'null' : typeof it) === type.replace('integer', 'number')));

  const value = {};
  for (const part of parts) {
    for (const [name, property] of Object.entries(part.properties ?? {})) {
      if (!Object.hasOwn(value, name) && (part.required.includes(name) || random(2))) value[name] = inner(property);
    }
  }
  const others = find('additionalProperties') ?? !namesKeys;
  for (const name of others ? ['k', 'key', 'z__json', '__proto__'] : []) {
    if (random(3) === 0) Object.defineProperty(value, name, { value: inner(others), enumerable: true });
  }
  return JSON.parse(JSON.stringify(value));
}

export function generator(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}
