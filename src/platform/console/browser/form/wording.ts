import { claimName, listOf, shorten, show } from '../../../../base/words.js';
import { certainParts } from '../../../../schema/parts.js';
import { CONSTRAINT_PHRASES } from '../../../../schema/problems.js';
import type { Resolve } from '../../../../schema/references.js';
import { isSchemaObject, type SchemaObject, type Schemas, typesOf } from '../../../../schema/schema.js';
import { listedValues, type Shape, stated, type Variant } from './variant.js';

const BOUNDS = {
  string: ['format', 'minLength', 'maxLength', 'pattern'],
  number: ['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum', 'multipleOf'],
  array: ['minItems', 'maxItems', 'uniqueItems'],
  object: ['minProperties', 'maxProperties'],
  choice: [],
};

const FORMAT_EXAMPLES = new Map([
  ['date-time', '2030-01-31T09:00:00Z'],
  ['date', '2030-01-31'],
  ['time', '09:00:00Z'],
  ['duration', 'P1DT12H'],
]);

/** Names each variant by its type, or by what tells it from others of that type. */
export function labelled(variants: Variant[], resolve: Resolve): Variant[] {
  const kinds = variants.map((variant) => ({ variant, name: typeName(variant) }));
  const labels = new Map<Variant, string>();
  for (const name of new Set(kinds.map((it) => it.name))) {
    const alike = kinds.filter((it) => it.name === name).map((it) => it.variant);
    const traits = alike.length > 1 ? alike.map((it) => traitsOf(it, resolve)) : [];
    alike.forEach((variant, index) => {
      const own = (kind: keyof Traits) =>
        traits[index]?.[kind].filter((trait) => !traits.every((it) => it[kind].includes(trait))) ?? [];
      const keys = own('required').length > 0 ? own('required') : own('keys');
      const withKeys = keys.length > 0 ? `${name} with ${listOf(keys, 'and', 3)}` : name;
      labels.set(variant, own('names')[0] ?? withKeys);
    });
  }
  const taken = new Set<string>();
  return variants.map((it) => ({ ...it, label: claimName(shorten(labels.get(it) ?? '', 60), taken, ' ') }));
}

function typeName({ type, parts, choices }: Variant): string {
  if (type === 'array') return 'list';
  if (type === 'number') return parts.some((it) => typesOf(it)?.includes('number') === false) ? 'integer' : type;
  if (type !== 'choice') return type;
  const values = [...choices.keys()];
  if (values.length === 1 && values[0] === '""') return 'empty string';
  if (!values.every((it) => ['true', 'false', 'null'].includes(it))) return 'choice';
  return listOf(values, 'or').replace(/^true(,| or) false/, 'boolean');
}

type Traits = Record<'names' | 'required' | 'keys', string[]>;

function traitsOf(variant: Variant, resolve: Resolve): Traits {
  const titles = stated<string>(variant, 'title');
  if (variant.type !== 'object') {
    const names = [...titles, ...boundsOf(variant)].map((it) => `${typeName(variant)}: ${it}`);
    return { names, required: [], keys: [] };
  }
  const properties = stated<Schemas>(variant, 'properties').flatMap(Object.entries);
  const tags = properties.flatMap(([key, schema]) => {
    const values = listedValues(certainParts(schema, resolve));
    return values?.length === 1 ? [`${key}: ${choiceName(JSON.stringify(values[0]))}`] : [];
  });
  const required = [...new Set(stated<string[]>(variant, 'required').flat())];
  return { names: [...titles, ...tags], required, keys: [...new Set(properties.map(([key]) => key))] };
}

/** A listed string loses its quotes, unless it could then be taken for another value. */
export function choiceName(json: string): string {
  const isPlain = /^"(?!(true|false|null)"|-?[\d.]+"|[[{])[^\s\\]+( [^\s\\]+)*"$/.test(json);
  return isPlain ? json.slice(1, -1) : json;
}

function boundsOf(variant: Pick<Variant, 'type' | 'parts'>): string[] {
  return BOUNDS[variant.type].flatMap((keyword) =>
    stated<never>(variant, keyword)
      .filter((value) => value !== false)
      .map((value) => CONSTRAINT_PHRASES[keyword]?.(value).replace(/^(be|have|match) (in )?(the )?/, '') ?? ''),
  );
}

/** What the schema asks of a value and says about it, in short phrases. */
export function factsOf(shape: Shape, variant: Variant): string[] {
  // A choice gathers the values of several branches, so what one of them says is not said of all.
  const said = variant.type === 'choice' ? shape : variant;
  const names = stated<SchemaObject>(variant, 'propertyNames').filter(isSchemaObject);
  const keys = [
    ...boundsOf({ type: 'string', parts: names }),
    ...names.flatMap((it) => (it.enum ? [listOf(it.enum.map(show), 'or')] : [])),
    ...stated<Schemas>(variant, 'patternProperties').flatMap((it) => Object.keys(it).map((key) => `pattern ${key}`)),
  ];
  const needs = stated<Record<string, string[]>>(variant, 'dependentRequired').flatMap(Object.entries);
  const facts = [
    ...boundsOf(variant),
    ...examplesOf(variant),
    ...(variant.type === 'object' ? keys.map((it) => `keys: ${it}`) : []),
    ...(variant.type === 'object' ? needs.map(([key, others]) => `${key} needs ${listOf(others, 'and')}`) : []),
    ...stated(said, 'default')
      .slice(0, 1)
      .map((it) => `default ${show(it)}`),
    ...(stated(said, 'deprecated').includes(true) ? ['deprecated'] : []),
  ];
  return [...new Set(facts)];
}

function examplesOf(variant: Variant): string[] {
  const given = stated<unknown[]>(variant, 'examples')
    .flat()
    .find((it) => typeof it === variant.type);
  const example = given ?? FORMAT_EXAMPLES.get(stated<string>(variant, 'format')[0] ?? '');
  return example === undefined ? [] : [`such as ${shorten(String(example), 60)}`];
}
