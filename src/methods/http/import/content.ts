import { isObject, type JsonObject } from '../../../base/json.js';
import { essenceOf, isJsonType, sequenceOf } from '../../../base/media-types.js';
import type { Documents } from './documents.js';
import type { SchemaConverter } from './schemas.js';

export const URL_ENCODED = 'application/x-www-form-urlencoded';
export const MULTIPART = 'multipart/form-data';

/** What each part of one operation is read with. */
export interface Reading {
  documents: Documents;
  schemas: SchemaConverter;
  /** What its description says and its tool does not do. */
  notes: Set<string>;
}

export interface Media {
  /** With its parameters. */
  type: string;
  schema?: unknown;
  /** Whether it is a sequence that is given as a list, as `schema` then says. */
  isList: boolean;
  encoding?: unknown;
}

type Preference = (essence: string) => boolean;
export const AS_JSON: Preference[] = [
  (essence) => essence === 'application/json',
  (essence) => isJsonType(essence) && !essence.includes('*'),
  isJsonType,
];

export function typesIn(content: unknown): string[] {
  return Object.keys(isObject(content) ? content : {});
}

/** The media type of a `content` that the earliest of `preferences` takes, or else its first. */
export function chooseMedia(
  content: unknown,
  preferences: Preference[],
  { documents, schemas }: Reading,
): Media | undefined {
  const types = typesIn(content);
  const type = preferences.map((wants) => types.find((it) => wants(essenceOf(it)))).find(Boolean) ?? types[0];
  if (type === undefined) return undefined;
  const { schema, itemSchema, encoding } = documents.follow((content as JsonObject)[type]);
  const sequence = sequenceOf(type);
  if (sequence && itemSchema) {
    const list = { type: 'array', items: itemSchema };
    return { type, isList: true, schema: schema ? { allOf: [schema, list] } : list };
  }
  // Before OpenAPI 3.2, a schema of events is of their data, if of anything.
  const isList =
    sequence !== undefined && sequence !== 'events' && schemas.partsOf(schema).some((it) => it.type === 'array');
  return { type, schema, isList, encoding };
}
