import { isObject, type JsonObject } from '../../../base/json.js';
import { claimName, show } from '../../../base/words.js';
import { ImportError } from '../../../importers/imported.js';
import { orNull } from '../../../importers/schemas.js';
import { SHARED } from '../../../schema/references.js';
import type { Schema, Schemas } from '../../../schema/schema.js';
import { mapSubschemas, walkSchema } from '../../../schema/walk.js';
import type { Documents } from './documents.js';
import { withDigits } from './integers.js';
import { modernised, uncheckedIn } from './keywords.js';

/** A request leaves out what is `readOnly`, and a reply what is `writeOnly`. */
export type Direction = 'input' | 'output';

/** What is found in one schema, as it is written. */
interface Survey {
  refs: string[];
  isOneWay: boolean;
  unchecked: string[];
}

const NONE: ReadonlySet<string> = new Set();

/** Turns a description's schemas, of any version, into JSON Schema 2020-12. Those that it names stay shared. */
export class SchemaConverter {
  readonly shared: Schemas = {};
  readonly #names = new Map<string, string>();
  readonly #taken = new Set(['__proto__']);
  readonly #surveys = new Map<string, Survey>();
  readonly #reach = new Map<string, Omit<Survey, 'refs'>>();
  readonly #queue: (() => void)[] = [];

  constructor(private readonly documents: Documents) {}

  /** `name` is what the value goes by. */
  convert(schema: unknown, direction: Direction, name?: string): Schema {
    const converted = this.#convert(schema ?? {}, direction, NONE, name);
    // A queue and not recursion, as a chain of references may be long.
    for (let next = this.#queue.pop(); next; next = this.#queue.pop()) next();
    return converted;
  }

  /** Converts an argument's schema, and adds to `notes` what it asks for that will not be checked. */
  argument(schema: unknown, name: string, notes: Set<string>): Schema {
    const { refs, unchecked } = surveyOf(schema);
    for (const note of [...unchecked, ...refs.flatMap((ref) => this.#reached(ref).unchecked)]) notes.add(note);
    return this.convert(schema, 'input', name);
  }

  /** `schema` and the parts that it includes by `$ref` and `allOf`. */
  partsOf(schema: unknown): JsonObject[] {
    if (isObject(schema) && schema.$ref === undefined && !schema.allOf) return [schema];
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
    const names = new Set<string>();
    for (const { properties } of this.partsOf(schema)) {
      if (!isObject(properties)) continue;
      for (const name in properties)
        if (this.partsOf(properties[name]).some((it) => it[flag] === true)) names.add(name);
    }
    return names;
  }

  #convert(written: unknown, direction: Direction, absent: ReadonlySet<string>, name?: string): Schema {
    // What is no schema is left for the checks, which skip every operation that leads to it.
    if (!isObject(written)) return written as Schema;
    const omitted =
      written.properties || written.required || written.allOf
        ? new Set([...absent, ...this.oneWayNames(written, direction), '__proto__'])
        : absent;
    const node = withDigits(modernised(written), written.format, name);
    if (node.properties)
      node.properties = Object.fromEntries(Object.entries(node.properties).filter(([key]) => !omitted.has(key)));
    if (node.required) node.required = node.required.filter((key) => !omitted.has(key));
    if (node.required?.length === 0) delete node.required;

    // An integer's digits would fit a branch for text as well.
    const takesText = this.#isIntegerOrText(node.oneOf ?? node.anyOf);
    if (takesText && node.oneOf && !node.anyOf) {
      node.anyOf = node.oneOf;
      delete node.oneOf;
    }
    const inherited = takesText ? undefined : name;
    const converted = mapSubschemas(node, (child, [keyword, key]) =>
      keyword === 'allOf'
        ? this.#convert(this.#withoutChildren(child, written), direction, omitted, name)
        : this.#convert(child ?? {}, direction, NONE, keyword === 'properties' ? String(key) : inherited),
    );
    if (typeof written.$ref === 'string') converted.$ref = this.#refer(written.$ref, direction);
    return written.nullable === true || written['x-nullable'] === true ? orNull(converted) : converted;
  }

  #isIntegerOrText(branches: unknown): boolean {
    if (!Array.isArray(branches)) return false;
    const offers = (type: string) => branches.some((it) => this.partsOf(it).some((part) => part.type === type));
    return offers('integer') && offers('string');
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
    const variant = this.#reached(ref).isOneWay ? direction : 'output';
    const key = `${variant} ${ref}`;
    let name = this.#names.get(key);
    if (name === undefined) {
      const base = (/([^/#]+?)(\.(json|ya?ml))?#?$/.exec(ref)?.[1] ?? 'Schema').replace(/[^\w.-]+/g, '_');
      const claimed = claimName(variant === 'input' ? `${base}Input` : base, this.#taken);
      name = claimed;
      this.#names.set(key, name);
      this.#queue.push(() => {
        this.shared[claimed] = this.#convert(this.documents.target(ref), variant, NONE, base);
      });
    }
    return SHARED + name;
  }

  /** What is found in a schema and all that it refers to. It also finds a broken reference, before anything is kept. */
  #reached(start: string): Omit<Survey, 'refs'> {
    const known = this.#reach.get(start);
    if (known) return known;
    const refs = new Set([start]);
    const unchecked = new Set<string>();
    let isOneWay = false;
    for (const ref of refs) {
      const survey = this.#surveys.get(ref) ?? this.#survey(ref);
      isOneWay ||= survey.isOneWay;
      for (const note of survey.unchecked) unchecked.add(note);
      for (const next of survey.refs) refs.add(next);
    }
    const reached = { isOneWay, unchecked: [...unchecked] };
    this.#reach.set(start, reached);
    return reached;
  }

  #survey(ref: string): Survey {
    const target = this.documents.target(ref);
    if (!isObject(target) && typeof target !== 'boolean')
      throw new ImportError(`the $ref ${show(ref)} points at something that is not a schema`);
    const survey = surveyOf(target);
    this.#surveys.set(ref, survey);
    return survey;
  }
}

function surveyOf(schema: unknown): Survey {
  const refs = new Set<string>();
  const unchecked = new Set<string>();
  let isOneWay = false;
  walkSchema(schema, (node) => {
    if (typeof node.$ref === 'string') refs.add(node.$ref);
    isOneWay ||= node.readOnly === true || node.writeOnly === true;
    if (node.readOnly !== true) for (const note of uncheckedIn(node)) unchecked.add(note);
  });
  return { refs: [...refs], isOneWay, unchecked: [...unchecked] };
}
