// A call's arguments as the fields of a form, and back. Only a field whose text has changed changes its value.
import { getOwn, isObject, type JsonObject, type Path, setOwn, valueAt } from '../../../base/json.js';
import { JsonReadError, parseJson } from '../../../base/json-text.js';
import { fitsDouble } from '../../../base/numbers.js';
import { certainParts, declarationsOf, declaredKeys, possibleParts } from '../../../schema/applies.js';
import type { Problem } from '../../../schema/problems.js';
import type { Resolve } from '../../../schema/references.js';
import { type Schema, type SchemaObject, typesOf } from '../../../schema/schema.js';

/** Objects below this depth are edited as JSON. */
const MAX_DEPTH = 3;
/** So are all objects of a call with more values than this. */
const MAX_FIELDS = 200;
/** And one with a longer key, which the name and label of each of its fields would repeat. */
const MAX_KEY_LENGTH = 100;
const DECIMAL = /^-?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

export interface Field {
  /** Its name in the form. */
  name: string;
  path: Path;
  /** `lines` is a list of texts, one on each line. */
  kind: 'text' | 'number' | 'choice' | 'lines' | 'json';
  /** Nothing if the call leaves it out. */
  value: unknown;
  choices: unknown[];
  isRequired: boolean;
  /** The checkbox that makes an empty box an empty text, where it would otherwise be left out or stay null. */
  emptyName?: string;
  /** What it becomes if it is left out. */
  default?: unknown;
  description?: string;
}

/** A field for each value that `input` has, and for each that its schemas name. */
export function fieldsOf(input: JsonObject, schemas: Schema[], resolve: Resolve): Field[] {
  return fieldsAt([], input, schemas, resolve, countValues(input, MAX_DEPTH) > MAX_FIELDS ? 1 : MAX_DEPTH);
}

function countValues(value: unknown, depth: number): number {
  if (depth === 0 || !isObject(value)) return 1;
  return Object.values(value).reduce((sum: number, it) => sum + countValues(it, depth - 1), 1);
}

function fieldsAt(above: Path, input: JsonObject, schemas: Schema[], resolve: Resolve, depth: number): Field[] {
  const certain = certainParts(schemas, resolve);
  const possible = possibleParts(schemas, resolve);
  return [...new Set([...Object.keys(input), ...declaredKeys(certain)])].flatMap((key) => {
    const [path, value, declared] = [[...above, key], getOwn(input, key), declarationsOf(possible, key)];
    if (isObject(value) && Object.keys(value).length > 0 && path.length < depth && key.length <= MAX_KEY_LENGTH)
      return fieldsAt(path, value, declared, resolve, depth);
    const parts = certainParts(declarationsOf(certain, key), resolve);
    const all = possibleParts(declared, resolve);
    const type = value === undefined || value === null ? typeOf(all) : typeof value;
    const choices = parts.find((it) => it.enum)?.enum ?? (type === 'boolean' ? [true, false] : []);
    const name = `field:${encodeURIComponent(JSON.stringify(path))}`;
    const kind = choices.length > 0 ? 'choice' : kindOf(value, type);
    const isRequired = certain.some(({ required }) => required?.includes(key));
    const mayBeEmpty = kind === 'text' && !parts.some((it) => it.minLength || it.format);
    return {
      name,
      path,
      kind,
      value,
      choices,
      isRequired,
      emptyName: mayBeEmpty && value !== '' && (!isRequired || value === null) ? `${name}:empty` : undefined,
      default: parts.find((it) => it.default !== undefined)?.default,
      description: all.find((it) => it.description)?.description,
    };
  });
}

const typeOf = (parts: SchemaObject[]) => parts.flatMap((it) => typesOf(it) ?? []).find((it) => it !== 'null');
const isLine = (item: unknown) => typeof item === 'string' && item !== '' && !/[\r\n]/.test(item);

function kindOf(value: unknown, type: string | undefined): Field['kind'] {
  if (type === 'string') return 'text';
  if (type === 'number' || type === 'integer') return 'number';
  return Array.isArray(value) && value.length > 0 && value.every(isLine) ? 'lines' : 'json';
}

/** What the field holds before it is edited. */
export function textOf({ kind, value }: Field): string {
  if (value === undefined || (value === null && (kind === 'text' || kind === 'number'))) return '';
  if (kind === 'text') return value as string;
  return kind === 'lines' ? (value as string[]).join('\n') : JSON.stringify(value, null, kind === 'json' ? 2 : 0);
}

/** Text without the differences that a browser makes between showing it and sending it back. */
const comparable = (text: string) => text.replace(/\r\n?/g, '\n').replace(/[\0\p{Cs}]/gu, '\ufffd');

/** The arguments with the form's changes, and the fields that cannot be read. */
export function readEdit(input: JsonObject, fields: Field[], form: URLSearchParams) {
  const [edited, posted] = [structuredClone(input), new Map(form)];
  const problems: Problem[] = [];
  for (const field of fields) {
    const text = posted.get(field.name);
    const isEmptyText = text === '' && field.emptyName !== undefined && posted.has(field.emptyName);
    if (text === undefined || (!isEmptyText && comparable(text) === comparable(textOf(field)))) continue;
    const read = isEmptyText ? { value: '' } : readField(field, comparable(text));
    const [holder, key] = [valueAt(edited, field.path.slice(0, -1)) as JsonObject, String(field.path.at(-1))];
    if ('message' in read) problems.push({ path: field.path, message: read.message });
    else if (read.value === undefined) delete holder[key];
    else setOwn<unknown>(holder, key, read.value);
  }
  return { edited, problems };
}

function readField({ kind, value, isRequired }: Field, text: string): { value: unknown } | { message: string } {
  if (text === '' && !isRequired) return { value: undefined };
  if (kind === 'text') return { value: String(value).includes('\r\n') ? text.replaceAll('\n', '\r\n') : text };
  if (kind === 'lines') return { value: text.split('\n').filter(isLine) };
  const trimmed = text.trim();
  if (trimmed === '') return { value: undefined };
  if (kind === 'number') {
    if (!DECIMAL.test(trimmed)) return { message: 'must be a number, such as 1200 or 12.5' };
    return fitsDouble(trimmed) ? { value: Number(trimmed) } : { message: 'has more digits than can be kept' };
  }
  try {
    return { value: parseJson(trimmed) };
  } catch (error) {
    return { message: error instanceof JsonReadError ? error.flaw : 'is not valid JSON' };
  }
}
