import { canonicalJson, isObject, type JsonObject, valueAt } from '../../../base/json.js';
import { toRegExp } from '../../../base/regexp/syntax.js';
import { shorten, show } from '../../../base/words.js';
import { withoutHtml } from '../../../importers/markup.js';
import { isRounded, tupleOf } from '../../../importers/schemas.js';
import { FORMATS } from '../../../schema/ajv.js';
import { ASSERTIONS, type JsonType, type SchemaObject } from '../../../schema/schema.js';
import { attempt } from './documents.js';

const TYPES = ['string', 'number', 'integer', 'boolean', 'null', 'array', 'object'];
const BOUNDS = [
  ['exclusiveMinimum', 'minimum'],
  ['exclusiveMaximum', 'maximum'],
] as const;
const NUMERIC = /^(min|max)(imum|Length|Items|Properties|Contains)$|^multipleOf$|^exclusive/;
const CHECKED_FORMATS = new Set(FORMATS.filter((it) => !['float', 'double', 'binary', 'password'].includes(it)));
/** Formats that only repeat the type, or say how a value is stored. */
const IDLE_FORMAT = /^(u?int(eger)?\d*|long|float|double|number|boolean|string|text|binary|password|enum|)$/i;
/** What other engines' patterns mean something by, and JavaScript's older syntax takes for plain letters. */
const FOREIGN_SYNTAX = /(?<!\\)(\\\\)*\\([pPx]\{|[AZzhQ])|\[:[a-z]+:\]/;
export const BYTES = 'The bytes, as base64.';

/** One schema's own keywords in 2020-12, without those that check nothing or could not be right. */
export function modernised(written: JsonObject): SchemaObject {
  const node: SchemaObject = {};
  for (const keyword in written) {
    const value = written[keyword];
    if (!ASSERTIONS.has(keyword) || (value === null && keyword !== 'const')) continue;
    if (!NUMERIC.test(keyword)) node[keyword] = value;
    else if (typeof value !== 'boolean' && Number.isFinite(Number(value))) node[keyword] = Number(value);
  }
  for (const [open, closed] of BOUNDS) {
    if (written[open] !== true || node[closed] === undefined) continue;
    node[open] = node[closed];
    delete node[closed];
  }
  if ('type' in node) setType(node);
  // Descriptions often leave the type out where the other keywords make it plain.
  if (!node.type && (node.properties || node.items) && !node.$ref && !node.allOf && !node.oneOf && !node.anyOf) {
    const forms = node.properties ? undefined : valueAt(node.items, ['anyOf']);
    // Swagger has no unions, so one is written as `items` without a type. That allows a list as well.
    if (Array.isArray(forms)) {
      node.anyOf = [{ type: 'array' }, ...forms];
      delete node.items;
    } else node.type = node.properties ? 'object' : 'array';
  }

  Object.assign(node, tupleOf(written));
  if (Array.isArray(node.enum) && node.enum.length > 0 && (node.type === 'string' || !isRounded(node.enum)))
    node.enum = [
      ...new Map(node.enum.map((it) => inType(it, node.type)).map((it) => [canonicalJson(it), it])).values(),
    ];
  else if ('enum' in node) delete node.enum;
  // Single values beside a list's type can only be meant for its items.
  if (node.type === 'array' && node.enum && !node.enum.some(Array.isArray)) {
    node.items = { enum: node.enum, ...(isObject(node.items) && node.items) };
    delete node.enum;
  }
  if (node.const !== undefined && isRounded(node.const)) delete node.const;
  if ('format' in node && !CHECKED_FORMATS.has(node.format ?? '')) delete node.format;
  const pattern = usablePattern(node.pattern);
  if (pattern !== undefined) node.pattern = pattern;
  else if ('pattern' in node) delete node.pattern;
  if ('required' in node || node.properties) node.required = requiredIn(written);
  // The discriminator tells apart branches that their schemas alone may not.
  if (written.discriminator && node.oneOf && !node.anyOf) {
    node.anyOf = node.oneOf;
    delete node.oneOf;
  }
  const description = describe(written);
  return description ? { description, ...node } : node;
}

function setType(node: SchemaObject): void {
  if (TYPES.includes(node.type as string)) return;
  const types = [
    ...new Set([node.type as unknown].flat().map((it) => (it === 'file' ? 'string' : String(it).toLowerCase()))),
  ];
  if (types.length > 0 && types.every((type) => TYPES.includes(type)))
    node.type = (types.length === 1 ? types[0] : types) as JsonType;
  else delete node.type;
}

/** Older descriptions say it in each property. */
function requiredIn({ required, properties }: JsonObject): string[] {
  const flagged = Object.entries(isObject(properties) ? properties : {})
    .filter(([, it]) => isObject(it) && it.required === true)
    .map(([name]) => name);
  return [...new Set([...(Array.isArray(required) ? required.map(String) : []), ...flagged])];
}

/** An enum's values in the type beside them: YAML and careless authors mix up `1` and `"1"`. */
function inType(value: unknown, type: SchemaObject['type']): unknown {
  if (type === 'string') return value !== null && typeof value !== 'object' ? String(value) : value;
  const isWritten = type === 'boolean' ? /^(true|false)$/ : /^-?(0|[1-9]\d{0,14})(\.\d+)?$/;
  const isScalar = type === 'boolean' || type === 'integer' || type === 'number';
  return isScalar && typeof value === 'string' && isWritten.test(value) ? JSON.parse(value) : value;
}

/** The pattern as JavaScript writes it, unless it would be refused or mean something else. */
function usablePattern(written: unknown): string | undefined {
  if (typeof written !== 'string') return undefined;
  const [, inner, flags] = /^\/(\^.*|.*\$)\/([gimsux]*)$/s.exec(written) ?? [];
  const pattern = (inner ?? written).replace(/^\\A/, '^').replace(/(?<!\\)\\[zZ]$/, '$');
  const compiled = attempt(() => toRegExp(pattern), undefined);
  const isMisread =
    /[imsx]/.test(flags ?? '') || /&&\[/.test(pattern) || (!compiled?.unicode && FOREIGN_SYNTAX.test(pattern));
  return compiled && !isMisread ? pattern : undefined;
}

const hasLostPattern = ({ pattern }: JsonObject) => typeof pattern === 'string' && usablePattern(pattern) === undefined;
const hasLostFormat = ({ format }: JsonObject) =>
  typeof format === 'string' && !FORMATS.includes(format) && !IDLE_FORMAT.test(format);

/** What one schema asks of an argument that its tool does not check, as notes. */
export function uncheckedIn(written: JsonObject): string[] {
  const keywords = ['dependencies', '$dynamicRef', '$recursiveRef'].filter((keyword) => keyword in written);
  return [
    hasLostPattern(written) && "An argument's pattern is not in JavaScript's syntax, so it is told and not checked.",
    hasLostFormat(written) && `An argument's format ${show(written.format)} is told and not checked.`,
    written.type !== 'string' &&
      (written.enum ?? written.const) !== undefined &&
      isRounded(written.enum ?? written.const) &&
      "An argument's allowed values are beyond 2^53, so they are not checked.",
    ...keywords.map((keyword) => `An argument's "${keyword}" is not checked.`),
  ].filter((note) => typeof note === 'string');
}

/** A default is only told: filled in, it would be sent, and an update would overwrite what the caller left out. */
function describe(written: JsonObject): string {
  const { description, title, default: fallback, format, pattern, type, deprecated } = written;
  const own = [description, title].find((text) => typeof text === 'string' && text.trim() !== '') as string | undefined;
  const notes = [
    deprecated === true && !/deprecated/i.test(own ?? '') && 'Deprecated.',
    (format === 'binary' || type === 'file') && BYTES,
    hasLostFormat(written) && `Format: ${shorten(String(format), 100)}.`,
    hasLostPattern(written) && `Pattern: ${shorten(String(pattern), 200)}`,
    fallback !== undefined && !isRounded(fallback) && `Default: ${shorten(JSON.stringify(fallback), 100)}.`,
  ];
  return [own && withoutHtml(own).trim(), ...notes].filter(Boolean).join(' ');
}
