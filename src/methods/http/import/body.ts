import { isObject, type JsonObject, valueAt } from '../../../base/json.js';
import { essenceOf, isJsonType, isMediaType, sequenceOf } from '../../../base/media-types.js';
import type { Style, StyledParameter } from '../../../catalog/config.js';
import { ImportError } from '../../../importers/imported.js';
import { withoutHtml } from '../../../importers/markup.js';
import type { Schema, SchemaObject } from '../../../schema/schema.js';
import type { HttpConfig } from '../config.js';
import { AS_JSON, chooseMedia, type Media, MULTIPART, type Reading, typesIn, URL_ENCODED } from './content.js';
import { BYTES } from './keywords.js';

const isAnyType = (essence: string) => /^(application|\*)\/\*$/.test(essence);
/** Media types from the most to the least wanted. */
const PREFERRED = [
  ...AS_JSON,
  (essence: string) => essence.includes('urlencoded'),
  (essence: string) => essence === MULTIPART,
  isAnyType,
  (essence: string) => sequenceOf(essence) !== undefined,
  (essence: string) => /^text\/|xml/.test(essence),
  (essence: string) => !essence.startsWith('multipart/'),
];
const WHOLE_OBJECT = ['oneOf', 'anyOf', 'not', 'if', 'enum', 'const', 'patternProperties', 'dependentSchemas'];

export interface BodyField {
  name: string;
  schema: Schema;
  isRequired: boolean;
  /** How it is written in a form. */
  how: Omit<StyledParameter, 'value'>;
  /** For a file, the schemas of what a caller may say about it. */
  file?: { filename: Schema; contentType?: Schema };
}

/** A request's body, as arguments: a plain object's fields, or else one whole value. */
export interface BodyArguments {
  encoding: NonNullable<HttpConfig['bodyEncoding']>;
  /** Set where it is not the encoding's own. */
  contentType?: string;
  /** The schema of its media type, where that is the caller's to say. */
  typeChoice?: SchemaObject;
  isRequired: boolean;
  fields?: BodyField[];
  /** What further fields may hold, if the description says that there may be any. */
  others?: Schema;
  whole?: Schema;
  isBytes?: boolean;
}

/** `isUnusual` is for a method such as GET, where a body must show that it can hold something. */
export function readBody(
  { content, required, description }: JsonObject,
  isUnusual: boolean,
  reading: Reading,
): BodyArguments | undefined {
  const { schemas, notes } = reading;
  const media = chooseMedia(content, PREFERRED, reading);
  if (!media) return undefined;
  const { type, schema = {} } = media;
  const essence = essenceOf(type);
  const isRequired = required === true;
  const said = typeof description === 'string' ? withoutHtml(description) : undefined;
  const parts = schemas.partsOf(schema);
  const isObjectOfFields = parts.every(
    (part) => [part.type ?? 'object'].flat().includes('object') && !WHOLE_OBJECT.some((keyword) => keyword in part),
  );
  const hasFields = parts.some((part) => typesIn(part.properties).length > 0);
  const others = parts.map((part) => part.additionalProperties).find((it) => it === true || isObject(it));
  const isClosed = others === undefined && parts.some((part) => part.additionalProperties === false);
  if (isUnusual && isObjectOfFields && !hasFields && others === undefined && (isClosed || !isRequired)) {
    if (!isClosed && !parts.some((part) => part.properties))
      notes.add('A GET or HEAD has a body of which nothing is described, so none is sent.');
    return undefined;
  }

  const encoding = encodingOf(media, reading);
  if (essence.startsWith('multipart/') && (encoding === 'raw' || parts.some((part) => part.type === 'array'))) {
    const reason = `body is ${essence} with parts that have no names, which toolc cannot write`;
    if (isRequired) throw new ImportError(`its ${reason}`);
    notes.add(`The ${reason}, so none is sent.`);
    return undefined;
  }
  if (encoding === 'raw') {
    const isBytes = isBinary(schema, reading) || !/^text\/|xml|json|yaml/.test(essence);
    if (hasFields) notes.add(`The body is ${essence}, which the caller must write itself: its schema is not used.`);
    const whole: SchemaObject = {
      type: 'string',
      description: [said, isBytes ? BYTES : `The body, as ${type}.`].filter(Boolean).join(' '),
    };
    const offered = isBytes ? typesIn(content).filter((it) => !it.startsWith('multipart/')) : [type];
    const typeChoice = choiceOf(offered.filter((it) => it !== type).toSpliced(0, 0, type));
    return { encoding, isRequired, isBytes, whole, typeChoice, contentType: typeChoice ? undefined : type };
  }

  const isOwnType =
    encoding === 'multipart' || ['application/json', URL_ENCODED].includes(type) || essence.includes('*');
  const common = { encoding, isRequired, contentType: isOwnType ? undefined : type };
  if (!isObjectOfFields || !(hasFields || isClosed)) {
    if (encoding !== 'json' && (media.encoding || parts.some((part) => part.oneOf ?? part.anyOf)))
      notes.add("A form is not one plain object, so its fields are sent in the default style, and a file's as text.");
    const whole = schemas.argument(schema, 'body', notes);
    return { ...common, whole: said && isObject(whole) ? { description: said, ...whole } : whole };
  }
  return {
    ...common,
    fields: fieldsOf(media, encoding, reading),
    others: others === undefined ? undefined : schemas.argument(others, '', notes),
  };
}

function encodingOf({ type, schema, isList }: Media, reading: Reading): BodyArguments['encoding'] {
  const essence = essenceOf(type);
  if (essence.includes('urlencoded')) return 'form-urlencoded';
  if (essence === MULTIPART) return 'multipart';
  if (sequenceOf(type)) return isList && sequenceOf(type) !== 'events' ? 'json' : 'raw';
  return (essence.includes('json') || isAnyType(essence)) && !isBinary(schema, reading) ? 'json' : 'raw';
}

function isBinary(schema: unknown, { schemas }: Reading): boolean {
  return schemas
    .partsOf(schema)
    .some(
      (part) => part.format === 'binary' || part.type === 'file' || (part.contentMediaType && !part.contentEncoding),
    );
}

/** The schema of an argument that picks among media types, unless there is just one. The first is the default. */
function choiceOf(types: string[]): SchemaObject | undefined {
  const description = "The file's media type.";
  if (!types.every(isMediaType))
    return { type: 'string', description: `${description} It fits ${types.join(' or ')}.` };
  return types.length > 1 ? { type: 'string', description, enum: types, default: types[0] } : undefined;
}

function fieldsOf(
  { schema, encoding: encodings }: Media,
  encoding: BodyArguments['encoding'],
  reading: Reading,
): BodyField[] {
  const { schemas, notes } = reading;
  const parts = schemas.partsOf(schema);
  const omitted = schemas.oneWayNames(schema, 'input').add('__proto__');
  const declared = new Map<string, unknown[]>();
  for (const [name, property] of parts.flatMap((part) =>
    Object.entries(isObject(part.properties) ? part.properties : {}),
  ))
    declared.set(name, [...(declared.get(name) ?? []), property]);
  const needed = parts.flatMap((part) => (Array.isArray(part.required) ? part.required.map(String) : []));
  for (const name of needed) if (!declared.has(name)) declared.set(name, [{}]);
  for (const keyword of ['minProperties', 'maxProperties', 'dependentRequired', 'dependencies', 'propertyNames'])
    if (parts.some((part) => part[keyword])) notes.add(`The body's "${keyword}" is not checked.`);

  return [...declared]
    .filter(([name]) => !omitted.has(name))
    .map(([name, [first, ...more]]) => {
      const property = more.length > 0 ? { allOf: [first, ...more] } : first;
      const stated = [valueAt(encodings, [name])].find(isObject) ?? {};
      return {
        name,
        schema: schemas.argument(property, name, notes),
        isRequired: needed.includes(name) || valueAt(first, ['required']) === true,
        ...(encoding === 'json' ? { how: {} } : inForm(property, stated, encoding === 'multipart', reading)),
      };
    });
}

/** How a field is written, by its schema and its Encoding Object. */
function inForm(
  property: unknown,
  stated: JsonObject,
  isPart: boolean,
  reading: Reading,
): Pick<BodyField, 'how' | 'file'> {
  const { style, explode, allowReserved } = stated;
  const own = reading.schemas.partsOf(property);
  const isList = own.some((part) => part.items && isBinary(part.items, reading));
  const contentType =
    stated.contentType ?? own.find((part) => !part.contentEncoding && part.contentMediaType)?.contentMediaType;
  const types = typeof contentType === 'string' ? contentType.split(',').map((it) => it.trim()) : [];
  const partType = types.length === 1 ? types.find(isMediaType) : undefined;
  // Since OpenAPI 3.1, bytes have no type.
  const isUntyped =
    types.some((it) => !/^text\/|json|xml/.test(it)) && own.every((part) => !part.type && !part.properties);
  const base64 = isPart && (isList || isUntyped || isBinary(property, reading));
  const isObjectField = own.some((part) => part.type === 'object' || part.properties);
  // With no style stated, an object in a form is JSON.
  const isJson =
    !base64 &&
    style === undefined &&
    explode === undefined &&
    (partType ? isJsonType(partType) : isObjectField && !isPart);
  if (isPart && typesIn(stated.headers).length > 0) reading.notes.add("A part's own headers are not sent.");
  if (stated.encoding ?? stated.itemEncoding ?? stated.prefixEncoding)
    reading.notes.add('A field has encodings nested in its own, which are not applied.');
  if (isObjectField && partType && !isJsonType(partType) && !base64)
    reading.notes.add(`A field is an object that is sent as JSON or pairs, not as ${essenceOf(partType)}.`);
  const how = {
    style: isJson ? 'json' : (style as Style | undefined),
    explode: explode as boolean | undefined,
    ...(isPart
      ? { contentType: partType, base64: base64 || undefined }
      : { allowReserved: allowReserved === true || undefined }),
  };
  const forEach = (schema: SchemaObject): SchemaObject => (isList ? { type: 'array', items: schema } : schema);
  const typeChoice =
    types.length > 0 ? choiceOf(types) : { type: 'string' as const, description: "The file's media type." };
  return {
    how: JSON.parse(JSON.stringify(how)),
    file: base64
      ? {
          filename: forEach({ type: 'string', description: "The file's name, with its extension." }),
          contentType: typeChoice && forEach(typeChoice),
        }
      : undefined,
  };
}
