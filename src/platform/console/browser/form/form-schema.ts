import type { RJSFSchema } from '@rjsf/utils';

const DEEPEST = 4;
const MAX_FIELDS = 300;
const SCALARS = ['string', 'number', 'integer', 'boolean'];

/** The format of a field whose value is typed as JSON text. */
export const JSON_FORMAT = 'json';

/** The part of JSON Schema that fields can show faithfully. It has no references, unions, defaults or constraints. */
export interface FormSchema {
  type: string;
  title?: string;
  description?: string;
  format?: typeof JSON_FORMAT;
  /** The source's default, as a hint. Only the server fills it in. */
  placeholder?: string;
  enum?: unknown[];
  properties?: Record<string, FormSchema>;
  required?: string[];
  items?: FormSchema;
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Gives nothing if the arguments as a whole can only be typed as JSON. */
export function formSchemaOf(root: RJSFSchema): FormSchema | undefined {
  let fields = 0;

  function target(ref: string): unknown {
    const steps = ref
      .split('/')
      .slice(1)
      .map((it) => it.replaceAll('~1', '/').replaceAll('~0', '~'));
    return steps.reduce<unknown>((at, step) => (isObject(at) ? at[step] : undefined), root);
  }

  /** Merges in what `$ref` and `allOf` add, and the other branch of a union with null. Nothing, if that is endless. */
  function flatten(schema: unknown, seen: Set<unknown>): RJSFSchema | undefined {
    if (!isObject(schema) || seen.has(schema)) return undefined;
    seen.add(schema);
    const { $ref, allOf = [], ...own } = schema as RJSFSchema;
    const branches = (own.anyOf ?? own.oneOf)?.filter((it) => !isObject(it) || it.type !== 'null');
    const only = branches?.length === 1 ? branches : [];
    let flat: RJSFSchema = only.length > 0 ? { ...own, anyOf: undefined, oneOf: undefined } : own;
    for (const part of [...($ref ? [target($ref)] : []), ...allOf, ...only]) {
      const more = flatten(part, seen);
      if (!more) return undefined;
      flat = {
        ...more,
        ...flat,
        anyOf: flat.anyOf ?? more.anyOf,
        oneOf: flat.oneOf ?? more.oneOf,
        properties: { ...more.properties, ...flat.properties },
        required: [...(more.required ?? []), ...(flat.required ?? [])],
      };
    }
    return flat;
  }

  function reduce(source: unknown, above: Set<unknown>, depth: number): FormSchema {
    const seen = new Set(above);
    const schema = flatten(source, seen) ?? {};
    const { description, default: value } = isObject(source) ? ({ ...schema, ...source } as RJSFSchema) : schema;
    const placeholder = value === undefined ? undefined : `Default: ${JSON.stringify(value)}`;
    const said = { description, placeholder };
    const json: FormSchema = { ...said, type: 'string', format: JSON_FORMAT };
    const types = [schema.type ?? []].flat().filter((it) => it !== 'null');
    const type = types.length === 1 ? String(types[0]) : undefined;
    const choices = schema.const === undefined ? schema.enum : [schema.const];
    const isUnion = Boolean(schema.anyOf ?? schema.oneOf);
    fields++;

    if (choices?.length) {
      const given = choices.filter((it) => it !== null);
      const kind = typeof given[0];
      const isPlain = SCALARS.includes(kind) && given.every((it) => typeof it === kind && it !== '');
      return isPlain ? { ...said, type: kind, enum: given } : json;
    }
    if (type === 'boolean') return { ...said, type, enum: [true, false] };
    if (type && SCALARS.includes(type)) return { ...said, type };
    if (depth > DEEPEST || fields > MAX_FIELDS) return json;
    if (type === 'array' && !schema.prefixItems && !isUnion)
      return { ...said, type, items: reduce(schema.items, seen, depth + 1) };

    const entries = Object.entries(schema.properties ?? {}).filter(([, it]) => it !== false);
    const isClosed = schema.additionalProperties === false || schema.unevaluatedProperties === false;
    const isEmpty = entries.length === 0 && depth === 0 && isClosed && !isUnion && !schema.patternProperties;
    // The form's library would find such a name on every object.
    const isListed = entries.length > 0 && !entries.some(([name]) => name === '' || name in Object.prototype);
    if (!(isEmpty || isListed) || (types.length > 0 && type !== 'object') || (isUnion && depth > 0)) return json;
    const properties = entries.map(([name, it]) => [name, { ...reduce(it, seen, depth + 1), title: name }]);
    return { ...said, type: 'object', properties: Object.fromEntries(properties), required: schema.required };
  }

  const { type, properties, required } = reduce(root, new Set(), 0);
  return properties && { type, properties, required };
}
