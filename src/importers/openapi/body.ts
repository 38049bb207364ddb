import { isObject, type JsonObject, valueAt } from '../../catalog/json.js';
import type { HttpConfig, Style, StyledParameter } from '../../catalog/methods/config.js';
import type { Schema, SchemaObject } from '../../catalog/schema.js';
import { BYTES, type SchemaConverter } from './schemas.js';

export const isJsonType = (type: string): boolean => /^application\/json\b|\+json\b/i.test(type);

/** Media types from the most to the least wanted. */
const PREFERRED = [
  /^application\/json\b/i,
  /\+json\b|\/json\b/i,
  /urlencoded/i,
  /^multipart\/form-data/i,
  /^(application|\*)\/\*/,
  /^text\/|xml/i,
  /./,
];
const WHOLE_OBJECT = ['oneOf', 'anyOf', 'not', 'if', 'enum', 'const', 'patternProperties', 'dependentSchemas'];

export interface BodyField {
  name: string;
  schema: Schema;
  isRequired: boolean;
  /** How it is written in a form. */
  how: Omit<StyledParameter, 'value'>;
}

/** A request's body, as arguments: a plain object's fields, or else one whole value. */
export interface BodyArguments {
  encoding: NonNullable<HttpConfig['bodyEncoding']>;
  /** Set where it is not the encoding's own. */
  contentType?: string;
  isRequired: boolean;
  fields?: BodyField[];
  /** What further fields may hold, if the description says that there may be any. */
  others?: Schema;
  whole?: Schema;
  isBytes?: boolean;
}

export function readBody(
  { content, required, description }: JsonObject,
  schemas: SchemaConverter,
): BodyArguments | undefined {
  const types = Object.keys(isObject(content) ? content : {});
  const type = PREFERRED.map((pattern) => types.find((it) => pattern.test(it))).find(Boolean);
  if (type === undefined) return undefined;
  const { schema = {}, encoding: encodings } = [valueAt(content, [type])].find(isObject) ?? {};
  const isRequired = required === true;
  const isBinary = (it: unknown) =>
    schemas
      .partsOf(it)
      .some(
        (part) => part.format === 'binary' || part.type === 'file' || (part.contentMediaType && !part.contentEncoding),
      );
  const described = (it: Schema): Schema =>
    typeof description === 'string' && isObject(it) ? { description, ...it } : it;

  const encoding = /urlencoded/i.test(type)
    ? 'form-urlencoded'
    : /^multipart\/form-data/i.test(type)
      ? 'multipart'
      : /json|^(application|\*)\/\*/i.test(type) && !/nd-?json|jsonl/i.test(type) && !isBinary(schema)
        ? 'json'
        : 'raw';
  if (encoding === 'raw') {
    const isBytes = isBinary(schema) || !/^text\/|xml|json|yaml/i.test(type);
    const whole: SchemaObject = {
      type: 'string',
      description: [description, isBytes ? BYTES : `The body, as ${type}.`].filter(Boolean).join(' '),
    };
    return { encoding, isRequired, isBytes, whole, contentType: type.includes('*') ? undefined : type };
  }

  const common = {
    encoding,
    isRequired,
    contentType: encoding === 'json' && type !== 'application/json' && !type.includes('*') ? type : undefined,
  } as const;
  const parts = schemas.partsOf(schema);
  const omitted = schemas.oneWayNames(schema, 'input').add('__proto__');
  const declared = new Map<string, unknown[]>();
  for (const [name, property] of parts.flatMap((part) =>
    Object.entries(isObject(part.properties) ? part.properties : {}),
  )) {
    declared.set(name, [...(declared.get(name) ?? []), property]);
  }
  const isPlain =
    declared.size > 0 &&
    parts.every(
      (part) => [part.type ?? 'object'].flat().includes('object') && !WHOLE_OBJECT.some((keyword) => keyword in part),
    );
  if (!isPlain) return { ...common, whole: described(schemas.convert(schema, 'input')) };

  const needed = parts.flatMap((part) => (Array.isArray(part.required) ? part.required.map(String) : []));
  for (const name of needed) if (!declared.has(name)) declared.set(name, [{}]);
  const fields = [...declared]
    .filter(([name]) => !omitted.has(name))
    .map(([name, [first, ...more]]): BodyField => {
      const property = more.length > 0 ? { allOf: [first, ...more] } : first;
      const { style, explode, contentType } = [valueAt(encodings, [name])].find(isObject) ?? {};
      const own = schemas.partsOf(property);
      const base64 =
        encoding === 'multipart' && (isBinary(property) || own.some((part) => part.items && isBinary(part.items)));
      const partType = typeof contentType === 'string' && !/[,*]/.test(contentType) ? contentType : undefined;
      const isObjectField = own.some((part) => part.type === 'object' || part.properties);
      // With no style stated, an object in a form is JSON.
      const isJson =
        !base64 &&
        style === undefined &&
        explode === undefined &&
        (partType ? isJsonType(partType) : isObjectField && encoding === 'form-urlencoded');
      const how = {
        style: isJson ? 'json' : (style as Style | undefined),
        explode: explode as boolean | undefined,
        ...(encoding === 'multipart' && { contentType: partType, base64: base64 || undefined }),
      };
      return {
        name,
        schema: schemas.convert(property, 'input'),
        isRequired: needed.includes(name) || valueAt(first, ['required']) === true,
        how: encoding === 'json' ? {} : JSON.parse(JSON.stringify(how)),
      };
    });
  const others = parts.map((part) => part.additionalProperties).find((it) => it === true || isObject(it));
  return { ...common, fields, others: others === undefined ? undefined : schemas.convert(others, 'input') };
}
