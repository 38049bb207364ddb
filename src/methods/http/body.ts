import { randomUUID } from 'node:crypto';
import { isObject, type JsonObject } from '../../base/json.js';
import { isMediaType } from '../../base/media-types.js';
import { asText, escapeXml, fillText, fillValue, isInvalidInXml, type Template } from '../../catalog/templates.js';
import { unsendable } from '../../outbound/failures.js';
import type { Service } from '../../outbound/service.js';
import { exactJson } from '../../schema/long-integers.js';
import type { Field } from '../parameters.js';
import { allPairs, asQuery, fieldValue, joined, nested } from '../styles.js';
import type { BodyPlan } from './check.js';
import { writeSequence } from './sequences.js';

export interface Body {
  content: string | Uint8Array;
  type: string;
  /** Whether no field of it was given. */
  isEmpty?: boolean;
}

export type Filled = readonly [Omit<Field, 'source'>, unknown];

/** Arguments that no template places, each under its own name in the default style. */
export function underOwnNames(values: JsonObject): Filled[] {
  return Object.entries(values).map(([name, value]) => [{ name, style: 'form', explode: true }, value]);
}

function xmlText(text: string): string {
  if (isInvalidInXml(text)) throw unsendable('An argument', 'it holds a control character, which XML cannot');
  return escapeXml(text);
}

/** `rest` are the arguments that go to the body without a template. */
export function bodyOf(plan: BodyPlan, input: JsonObject, rest: JsonObject, service: Service): Body | undefined {
  if (plan.encoding === 'json') {
    const value = plan.template ? plan.template.fill(input) : {};
    const whole = plan.keys ? { ...(value as JsonObject), ...rest } : value;
    return whole === undefined
      ? undefined
      : {
          content: plan.sequence && Array.isArray(whole) ? writeSequence(whole, plan.sequence) : exactJson(whole),
          type: 'application/json',
          isEmpty: plan.keys && Object.keys(whole as JsonObject).length === 0,
        };
  }
  if (plan.encoding === 'raw') {
    if (fillValue(plan.template, input) === undefined) return undefined;
    const text = fillText(plan.template, input, plan.isXml ? xmlText : undefined);
    if (plan.base64) return { content: decodeBase64('The body', text), type: 'application/octet-stream' };
    return { content: text, type: plan.isXml ? 'application/xml' : 'text/plain; charset=utf-8' };
  }
  const whole = plan.whole ? (fillValue(plan.whole, input) ?? {}) : rest;
  if (!isObject(whole)) throw unsendable('The body', 'a form is made from an object');
  const filled = [
    ...plan.fields.map((field): Filled => [field, fieldValue(field, input, service)]),
    ...underOwnNames(whole),
  ];
  const isEmpty = filled.every(([, value]) => value === undefined);
  if (plan.encoding === 'multipart') return { ...multipart(filled, input), isEmpty };
  return { content: asQuery(allPairs(filled)), type: 'application/x-www-form-urlencoded', isEmpty };
}

function decodeBase64(name: string, text: string): Buffer {
  if (!/^[\w+/\s-]*={0,2}$/.test(text.trimEnd())) throw unsendable(name, 'it must be base64');
  return Buffer.from(text, 'base64');
}

function encodeText(name: string, text: string): Buffer {
  if (!text.isWellFormed()) throw unsendable(name, 'it is not valid Unicode');
  return Buffer.from(text);
}

interface Part {
  name: string;
  content: Buffer;
  type?: string;
  filename?: string;
}

function partsOf([field, value]: Filled, input: JsonObject): Part[] {
  const { name, style, base64 } = field;
  if (value === undefined || (value === null && style !== 'json')) return [];
  if (style === 'deepObject')
    return nested(name, value).map(([key, text]) => ({ name: key, content: encodeText(name, text) }));
  const items = Array.isArray(value) && field.explode ? value : [value];
  return items.map((item, index) => {
    // A list gives each of several files its own.
    const stated = (template: Template | undefined) => {
      const given = template && fillValue(template, input);
      return asText(Array.isArray(given) ? given[index] : given) || undefined;
    };
    const isJson = style === 'json' || isObject(item);
    const text = isJson ? exactJson(item) : joined(field, item, asText);
    const type = stated(field.contentType);
    const isGiven = field.contentType?.some((part) => typeof part !== 'string');
    if (type && isGiven && !isMediaType(type))
      throw unsendable(name, 'its type must be a media type, such as image/png');
    return {
      name,
      content: base64 ? decodeBase64(name, text) : encodeText(name, text),
      type: type ?? (base64 ? 'application/octet-stream' : isJson ? 'application/json' : undefined),
      filename: stated(field.filename) ?? (base64 || field.filename ? name : undefined),
    };
  });
}

/** FormData would rewrite line breaks in text, and can give a media type only to a file. */
function multipart(filled: Filled[], input: JsonObject): Body {
  const boundary = `toolc-${randomUUID()}`;
  const quoted = (text: string) => `"${text.replace(/["\\\p{Cc}]/gu, encodeURIComponent)}"`;
  const parts = filled
    .flatMap((it) => partsOf(it, input))
    .flatMap(({ name, content, type, filename }) => {
      const head = [
        `--${boundary}`,
        `Content-Disposition: form-data; name=${quoted(name)}${filename === undefined ? '' : `; filename=${quoted(filename)}`}`,
        ...(type ? [`Content-Type: ${type}`] : []),
      ];
      return [encodeText(name, `${head.join('\r\n')}\r\n\r\n`), content, Buffer.from('\r\n')];
    });
  return {
    content: Buffer.concat([...parts, Buffer.from(`--${boundary}--\r\n`)]),
    type: `multipart/form-data; boundary=${boundary}`,
  };
}
