// OpenAPI's parameter styles, which follow RFC 6570. An argument's own delimiters are always escaped.

import { isObject, type JsonObject } from '../base/json.js';
import { asText, fillValue } from '../catalog/templates.js';
import { unsendable } from '../outbound/failures.js';
import type { Service } from '../outbound/service.js';
import { exactJson } from '../schema/long-integers.js';
import type { Field } from './parameters.js';

type Styled = Pick<Field, 'name' | 'style' | 'explode' | 'allowReserved'>;
type Encode = (text: string) => string;

const DELIMITERS: Partial<Record<Field['style'], string>> = {
  spaceDelimited: ' ',
  pipeDelimited: '|',
  tabDelimited: '\t',
};

export function fieldValue({ name, source }: Field, input: JsonObject, service: Service): unknown {
  return 'env' in source ? service.read(source, name) : fillValue(source, input);
}

function percentEncoder(name: string): Encode {
  return (text) => {
    try {
      return encodeURIComponent(text).replace(
        /[!'()*]/g,
        (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
      );
    } catch {
      throw unsendable(name, 'it is not valid Unicode');
    }
  };
}

/** The escapes that `allowReserved` undoes: never of a character that would end the value, or be read as another. */
const RESERVED = {
  path: /%(2[146-9A-CF]|3[ABD]|40|25(?=[\dA-Fa-f]{2}))/g,
  query: /%(2[147-9ACF]|3[ADF]|40|5[BD]|25(?=[\dA-Fa-f]{2}))/g,
};

export function valueEncoder({ name, allowReserved }: Styled, place: 'path' | 'query' | 'cookie'): Encode {
  const encode = percentEncoder(name);
  if (!allowReserved) return encode;
  if (place !== 'cookie') return (text) => encode(text).replace(RESERVED[place], decodeURIComponent);
  return (text) => {
    if (/[^!-~]|;/.test(text)) throw unsendable(name, 'this cookie holds only printable ASCII, without spaces or ";"');
    return text;
  };
}

function entriesOf(object: object): [string, unknown][] {
  return Object.entries(object).filter(([, value]) => value !== null);
}

/** A list's items, or an object's keys and values in turn, between the style's delimiters. */
export function joined({ name, style }: Styled, value: unknown, encode: Encode): string {
  if (style === 'json') return encode(exactJson(value));
  if (typeof value !== 'object' || value === null) return encode(asText(value));
  const items = (Array.isArray(value) ? value : entriesOf(value).flat()).map(asText);
  const delimiter = DELIMITERS[style] ?? ',';
  const written = DELIMITERS[style] ? encode(delimiter) : delimiter;
  // Where an escaped delimiter cannot be told from a real one, an item that holds one would be read as two.
  if (encode(delimiter) === written && items.some((item) => item.includes(delimiter)))
    throw unsendable(name, `an item holds ${JSON.stringify(delimiter)}, which separates items`);
  return items.map(encode).join(written);
}

/** Encoded names and values, for a query, a form or a cookie. Null and an empty list give none. */
function pairsOf(field: Styled, value: unknown, encode: Encode): [string, string][] {
  const { name, style, explode } = field;
  const encodeName = percentEncoder(name);
  if (
    value === undefined ||
    (style !== 'json' && (value === null || (typeof value === 'object' && Object.keys(value).length === 0)))
  )
    return [];
  if (style === 'deepObject') return nested(name, value).map(([key, text]) => [encodeName(key), encode(text)]);
  if (style === 'json' || !explode || typeof value !== 'object')
    return [[encodeName(name), joined(field, value, encode)]];
  const entries = Array.isArray(value) ? value.map((item) => [name, item] as const) : entriesOf(value as object);
  return entries.flatMap(([key, member]) =>
    (isObject(value) && Array.isArray(member) ? member : [member]).map((item): [string, string] => [
      encodeName(key),
      encode(asText(item)),
    ]),
  );
}

/** The names and texts of the `deepObject` style. */
export function nested(prefix: string, value: unknown): [string, string][] {
  if (typeof value !== 'object' || value === null) return [[prefix, asText(value)]];
  return entriesOf(value).flatMap(([key, member]) => {
    if (/[[\]]/.test(key)) throw unsendable(prefix, 'a key holds a square bracket');
    return nested(`${prefix}[${key}]`, member);
  });
}

/** For a path or a header. */
export function inOnePiece(field: Styled, value: unknown, encode: Encode): string {
  const { name, style, explode } = field;
  if (style === 'matrix') {
    const pairs = pairsOf({ name, style: 'form', explode }, value, encode);
    return pairs.map(([key, text]) => (text === '' ? `;${key}` : `;${key}=${text}`)).join('');
  }
  const start = style === 'label' ? '.' : '';
  if (!explode || typeof value !== 'object' || value === null || style === 'json')
    return start + joined(field, value, encode);
  const items = Array.isArray(value)
    ? value.map((item) => encode(asText(item)))
    : entriesOf(value).map((entry) => entry.map((it) => encode(asText(it))).join('='));
  return start + items.join(start || ',');
}

/** By their names in lower case. One whose argument is absent is left out. */
export function headersOf(fields: readonly Field[], input: JsonObject, service: Service): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const field of fields) {
    const value = fieldValue(field, input, service);
    if (value === undefined || value === null) continue;
    const text = inOnePiece(field, value, (it) => it);
    if (/[^\t -~]/.test(text)) throw unsendable(field.name, 'a header holds only printable ASCII, on one line');
    headers[field.name.toLowerCase()] = text;
  }
  return headers;
}

/** The pairs of several fields. An object that is spread into pairs may not bring a name that another field has. */
export function allPairs(
  filled: readonly (readonly [Styled, unknown])[],
  place: 'query' | 'cookie' = 'query',
  reserved: readonly string[] = [],
): [string, string][] {
  return filled.flatMap(([field, value]) => {
    const isTaken = (key: string) =>
      key !== field.name && (reserved.includes(key) || filled.some(([other]) => other.name === key));
    const clash =
      field.explode && field.style !== 'deepObject' && isObject(value) ? Object.keys(value).find(isTaken) : undefined;
    if (clash !== undefined)
      throw unsendable(field.name, `its key ${JSON.stringify(clash)} is the name of another parameter`);
    return pairsOf(field, value, valueEncoder(field, place));
  });
}

export function asQuery(pairs: readonly [string, string][], separator = '&'): string {
  return pairs.map((pair) => pair.join('=')).join(separator);
}
