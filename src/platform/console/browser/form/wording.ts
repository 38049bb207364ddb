import { claimName, listOf, shorten, show } from '../../../../base/words.js';
import { DEMANDS } from '../../../../schema/problems.js';
import { LOCAL } from '../../../../schema/references.js';
import { isSchemaObject, type SchemaObject, type Schemas, typesOf } from '../../../../schema/schema.js';
import { type Shape, stated, type Variant } from './variant.js';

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
export function labelled(variants: Variant[]): Variant[] {
  const taken = new Set<string>();
  return variants.map((variant) => {
    const alike = variants.filter((it) => it !== variant && typeName(it) === typeName(variant));
    const label = (alike.length > 0 && distinction(variant, alike)) || typeName(variant);
    return { ...variant, label: claimName(shorten(label, 60), taken, ' ') };
  });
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

function distinction(variant: Variant, alike: Variant[]): string | undefined {
  const own = { ...variant, parts: variant.parts.filter((part) => !alike.every((it) => it.parts.includes(part))) };
  const properties = stated<Schemas>(own, 'properties').flatMap(Object.entries);
  const tags = properties.flatMap(([key, schema]) => {
    const values = !isSchemaObject(schema) ? [] : 'const' in schema ? [schema.const] : (schema.enum ?? []);
    return values.length === 1 ? [`${key}: ${choiceName(JSON.stringify(values[0]))}`] : [];
  });
  const keys = [...new Set([...stated<string[]>(own, 'required').flat(), ...properties.map(([key]) => key)])];
  const name = stated<string>(own, 'title')[0] ?? tags[0] ?? stated<string>(own, '$ref')[0]?.slice(LOCAL.length);
  if (name && variant.type === 'object') return name;
  const detail = variant.type === 'object' ? listOf(keys, 'and', 3) : (name ?? boundsOf(own)[0]);
  return detail && `${typeName(variant)}${variant.type === 'object' ? ' with' : ':'} ${detail}`;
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
      .map((value) => DEMANDS[keyword]?.(value).replace(/^(be|have|match) (in )?(the )?/, '') ?? ''),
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
    ...(variant.type === 'object' ? keys.map((it) => `keys: ${it}`) : []),
    ...(variant.type === 'object' ? needs.map(([key, others]) => `${key} needs ${listOf(others, 'and')}`) : []),
    ...stated(said, 'default')
      .slice(0, 1)
      .map((it) => `default ${show(it)}`),
    ...(stated(said, 'deprecated').includes(true) ? ['deprecated'] : []),
  ];
  return [...new Set(facts)];
}

export function exampleOf(variant: Variant): string | undefined {
  const [given] = stated<unknown[]>(variant, 'examples').flat();
  const example =
    typeof given === variant.type ? given : FORMAT_EXAMPLES.get(stated<string>(variant, 'format')[0] ?? '');
  return example === undefined ? undefined : `Such as ${shorten(String(example), 60)}`;
}
