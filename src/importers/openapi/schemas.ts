import { FORMATS, toRegExp } from '../../catalog/ajv.js';
import { canonicalJson, isObject, type JsonObject } from '../../catalog/json.js';
import {
  ASSERTIONS,
  type JsonType,
  mapSubschemas,
  type Schema,
  type SchemaObject,
  type Schemas,
  SHARED,
  walkSchema,
} from '../../catalog/schema.js';
import { claimName, shorten, show } from '../../catalog/words.js';
import { Unimportable } from '../imported.js';
import { isRounded, orNull, tupleOf } from '../schemas.js';
import type { Documents } from './documents.js';

/** A request leaves out what is `readOnly`, and a reply what is `writeOnly`. */
export type Direction = 'input' | 'output';

const TYPES = ['string', 'number', 'integer', 'boolean', 'null', 'array', 'object'];
const NUMERIC = /^(min|max)(imum|Length|Items|Properties|Contains)$|^multipleOf$|^exclusive/;
export const BYTES = 'The bytes, as base64.';

/** Turns a description's schemas, of any version, into JSON Schema 2020-12. Those that it names stay shared. */
export class SchemaConverter {
  readonly shared: Schemas = {};
  readonly #names = new Map<string, string>();
  readonly #taken = new Set(['__proto__']);
  readonly #surveys = new Map<string, { refs: string[]; isOneWay: boolean }>();
  readonly #reach = new Map<string, boolean>();
  readonly #queue: (() => void)[] = [];

  constructor(private readonly documents: Documents) {}

  convert(schema: unknown, direction: Direction): Schema {
    const converted = this.#convert(schema ?? {}, direction, new Set());
    // A queue and not recursion, as a chain of references may be long.
    for (let next = this.#queue.pop(); next; next = this.#queue.pop()) next();
    return converted;
  }

  /** `schema` and the parts that it includes by `$ref` and `allOf`. */
  partsOf(schema: unknown): JsonObject[] {
    const parts = new Set([schema]);
    for (const part of parts) {
      if (!isObject(part)) continue;
      if (typeof part.$ref === 'string') parts.add(this.documents.target(part.$ref));
      for (const it of Array.isArray(part.allOf) ? part.allOf : []) parts.add(it);
    }
    return [...parts].filter(isObject);
  }

  /** The properties that only travel the other way. */
  oneWayNames(schema: unknown, direction: Direction): Set<string> {
    const flag = direction === 'input' ? 'readOnly' : 'writeOnly';
    const properties = this.partsOf(schema).flatMap((part) =>
      Object.entries(isObject(part.properties) ? part.properties : {}),
    );
    return new Set(
      properties
        .filter(([, property]) => this.partsOf(property).some((part) => part[flag] === true))
        .map(([name]) => name),
    );
  }

  #convert(written: unknown, direction: Direction, absent: Set<string>): Schema {
    // What is no schema is left for the checks, which skip every operation that leads to it.
    if (!isObject(written)) return written as Schema;
    const omitted =
      written.properties || written.required || written.allOf
        ? new Set([...absent, ...this.oneWayNames(written, direction), '__proto__'])
        : absent;
    const node = modernised(written);
    if (node.properties)
      node.properties = Object.fromEntries(Object.entries(node.properties).filter(([name]) => !omitted.has(name)));
    node.required = node.required?.filter((name) => !omitted.has(name));
    if (!node.required?.length) delete node.required;

    const converted = mapSubschemas(node, (child, [keyword]) =>
      keyword === 'allOf'
        ? this.#convert(this.#withoutChildren(child, written), direction, omitted)
        : this.#convert(child ?? {}, direction, new Set()),
    );
    if (typeof written.$ref === 'string') converted.$ref = this.#refer(written.$ref, direction);
    return written.nullable === true || written['x-nullable'] === true ? orNull(converted) : converted;
  }

  /** A parent that lists its children in a union, and that each child includes, would be an endless circle. */
  #withoutChildren(part: Schema, child: JsonObject): unknown {
    if (!isObject(part) || typeof part.$ref !== 'string') return part;
    const { oneOf, anyOf, discriminator, ...parent } = this.documents.follow(part);
    const isChild = (branch: unknown) =>
      isObject(branch) && typeof branch.$ref === 'string' && this.documents.target(branch.$ref) === child;
    return [oneOf, anyOf].flat().some(isChild) ? parent : part;
  }

  #refer(ref: string, direction: Direction): string {
    const variant = this.#reachesOneWay(ref) ? direction : 'output';
    const key = `${variant} ${ref}`;
    let name = this.#names.get(key);
    if (name === undefined) {
      const base = (/([^/#]+?)(\.(json|ya?ml))?#?$/.exec(ref)?.[1] ?? 'Schema').replace(/[^\w.-]+/g, '_');
      const claimed = claimName(variant === 'input' ? `${base}Input` : base, this.#taken);
      name = claimed;
      this.#names.set(key, name);
      this.#queue.push(() => {
        this.shared[claimed] = this.#convert(this.documents.target(ref), variant, new Set());
      });
    }
    return SHARED + name;
  }

  /** Whether a schema differs by direction. It also finds a broken reference anywhere below, before anything is kept. */
  #reachesOneWay(start: string): boolean {
    let isOneWay = this.#reach.get(start);
    if (isOneWay !== undefined) return isOneWay;
    const refs = new Set([start]);
    isOneWay = false;
    for (const ref of refs) {
      const survey = this.#surveys.get(ref) ?? this.#survey(ref);
      isOneWay ||= survey.isOneWay;
      for (const next of survey.refs) refs.add(next);
    }
    this.#reach.set(start, isOneWay);
    return isOneWay;
  }

  #survey(ref: string) {
    const survey = { refs: [] as string[], isOneWay: false };
    const target = this.documents.target(ref);
    if (!isObject(target) && typeof target !== 'boolean')
      throw new Unimportable(`the $ref ${show(ref)} points at something that is not a schema`);
    walkSchema(target, (node) => {
      if (typeof node.$ref === 'string') survey.refs.push(node.$ref);
      survey.isOneWay ||= node.readOnly === true || node.writeOnly === true;
    });
    this.#surveys.set(ref, survey);
    return survey;
  }
}

/** One schema's own keywords in 2020-12, without those that check nothing or could not be right. */
function modernised(written: JsonObject): SchemaObject {
  const node: SchemaObject = {};
  for (const [keyword, value] of Object.entries(written)) {
    if (!ASSERTIONS.has(keyword) || (value === null && keyword !== 'const')) continue;
    if (!NUMERIC.test(keyword)) node[keyword] = value;
    else if (typeof value !== 'boolean' && Number.isFinite(Number(value))) node[keyword] = Number(value);
  }
  for (const [open, closed] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (written[open] !== true || node[closed] === undefined) continue;
    node[open] = node[closed];
    delete node[closed];
  }
  const types = [
    ...new Set([written.type ?? []].flat().map((type) => (type === 'file' ? 'string' : String(type).toLowerCase()))),
  ];
  if (types.length > 0 && types.every((type) => TYPES.includes(type)))
    node.type = (types.length === 1 ? types[0] : types) as JsonType;
  else delete node.type;
  // Descriptions often leave the type out where the other keywords make it plain.
  if (!node.type && (node.properties || node.items) && !node.$ref && !node.allOf && !node.oneOf && !node.anyOf)
    node.type = node.properties ? 'object' : 'array';

  Object.assign(node, tupleOf(written));
  if (Array.isArray(node.enum) && node.enum.length > 0 && (node.type === 'string' || !isRounded(node.enum)))
    node.enum = [
      ...new Map(
        node.enum
          .map((it) => (node.type === 'string' && it !== null && typeof it !== 'object' ? String(it) : it))
          .map((it) => [canonicalJson(it), it]),
      ).values(),
    ];
  else delete node.enum;
  if (isRounded(node.const ?? null)) delete node.const;
  if (!FORMATS.includes(node.format ?? '') || ['float', 'double', 'binary', 'password'].includes(node.format ?? ''))
    delete node.format;
  if (node.pattern !== undefined && !isPattern(node.pattern)) delete node.pattern;
  const flagged = Object.entries(isObject(written.properties) ? written.properties : {}).filter(
    ([, it]) => isObject(it) && it.required === true,
  );
  node.required = [
    ...new Set([
      ...(Array.isArray(written.required) ? written.required.map(String) : []),
      ...flagged.map(([name]) => name),
    ]),
  ];
  // The discriminator tells apart branches that their schemas alone may not.
  if (written.discriminator && node.oneOf && !node.anyOf) {
    node.anyOf = node.oneOf;
    delete node.oneOf;
  }
  const description = describe(written);
  return description ? { description, ...node } : node;
}

/** A default is only told: filled in, it would be sent, and an update would overwrite what the caller left out. */
function describe({ description, title, default: fallback, format, type }: JsonObject): string {
  const own = [description, title].find((text) => typeof text === 'string' && text.trim() !== '') as string | undefined;
  const notes = [
    (format === 'binary' || type === 'file') && BYTES,
    fallback !== undefined && `Default: ${shorten(JSON.stringify(fallback), 100)}.`,
  ];
  return [own?.trim(), ...notes].filter(Boolean).join(' ');
}

function isPattern(pattern: unknown): boolean {
  try {
    return typeof pattern === 'string' && Boolean(toRegExp(pattern));
  } catch {
    return false;
  }
}
