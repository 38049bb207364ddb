// Checks a value by reading a prepared schema, which for a schema's first thousand values is quicker than compiling it.
// It gives Ajv's errors in Ajv's order, so that nobody can tell which of the two has checked a value.
import { canonicalJson, isObject, type JsonObject } from '../base/json.js';
import { patternOf } from '../base/regexp/match.js';
import { charactersIn, fitsFormat, isMultiple, type Link } from './ajv.js';
import { areUnique } from './prepare.js';
import type { SchemaError } from './problems.js';
import type { Check } from './reference-cost.js';
import { isSchemaObject, type JsonType, type Schema, type SchemaObject, typesOf } from './schema.js';

export interface Interpreting {
  /** Without it, a check stops at its first error. */
  allErrors: boolean;
  subschema(schema: Schema): Check;
  reference(ref: string): Link;
}

/** Tells `visit` what is wrong with `data`. Returning `false` is an error of the keyword's own. */
type Keyword<Data> = (value: never, data: Data, visit: Visit) => unknown;

const IS: Record<JsonType, (data: unknown) => boolean> = {
  null: (data) => data === null,
  boolean: (data) => typeof data === 'boolean',
  integer: Number.isInteger,
  number: Number.isFinite,
  string: (data) => typeof data === 'string',
  array: Array.isArray,
  object: isObject,
};

const isContainer = (value: unknown) => typeof value === 'object' && value !== null;

const isEqual = (a: unknown, b: unknown) =>
  a === b || (isContainer(a) && isContainer(b) && canonicalJson(a) === canonicalJson(b));

const has = (data: JsonObject, key: string) => Object.hasOwn(data, key) && data[key] !== undefined;

const OF_ANY: Record<string, Keyword<unknown>> = {
  $ref(ref: string, data, visit) {
    const link = visit.context.reference(ref);
    if (!link.check(data)) visit.include(link.check);
  },
  const: isEqual,
  enum: (values: unknown[], data) => values.some((it) => isEqual(it, data)),
  not: (schema: Schema, data, visit) => !visit.fits(schema, data),
  anyOf(branches: Schema[], data, visit) {
    if (!visit.context.allErrors) return branches.some((branch) => visit.fits(branch, data));
    const before = visit.errors.length;
    if (!branches.map((branch, index) => visit.apply(branch, data, index)).includes(true)) return false;
    visit.errors.length = before;
    return true;
  },
  oneOf(branches: Schema[], data, visit) {
    const before = visit.errors.length;
    const passing: number[] = [];
    for (const [index, branch] of branches.entries())
      if (passing.length < 2 && visit.apply(branch, data, index)) passing.push(index);
    if (passing.length === 1) visit.errors.length = before;
    else visit.fail({ passingSchemas: passing.length > 0 ? passing : null });
  },
  allOf: (parts: Schema[], data, visit) => visit.each(parts, (part, index) => visit.apply(part, data, index)),
  if(condition: Schema, data, visit) {
    const clause = visit.fits(condition, data) ? 'then' : 'else';
    return visit.apply(visit.schema[clause] ?? true, data, clause) || !visit.context.allErrors;
  },
};

const OF_NUMBERS: Record<string, Keyword<number>> = {
  maximum: (limit: number, data) => data <= limit,
  minimum: (limit: number, data) => data >= limit,
  exclusiveMaximum: (limit: number, data) => data < limit,
  exclusiveMinimum: (limit: number, data) => data > limit,
  format: fitsFormat,
  multipleOf: isMultiple,
  safeInteger: (_, data) => Math.abs(data) <= Number.MAX_SAFE_INTEGER,
};

const OF_STRINGS: Record<string, Keyword<string>> = {
  maxLength: (limit: number, data) => data.length <= limit || charactersIn(data) <= limit,
  minLength: (limit: number, data) => data.length >= 2 * limit || charactersIn(data) >= limit,
  pattern: (pattern: string, data) => patternOf(pattern).test(data),
  format: fitsFormat,
};

const OF_ARRAYS: Record<string, Keyword<unknown[]>> = {
  maxItems: (limit: number, data) => data.length <= limit,
  minItems: (limit: number, data) => data.length >= limit,
  items: (schema: Schema, data, visit) => visit.each(data, (item, index) => visit.apply(schema, item, '', index)),
  uniqueItems: (isWanted: boolean, data) => !isWanted || areUnique(data),
};

const OF_OBJECTS: Record<string, Keyword<JsonObject>> = {
  maxProperties: (limit: number, data) => Object.keys(data).length <= limit,
  minProperties: (limit: number, data) => Object.keys(data).length >= limit,
  required: (names: string[], data, visit) =>
    visit.each(names, (name) => has(data, name) || visit.fail({ missingProperty: name })),
  propertyNames: (schema: Schema, data, visit) =>
    visit.each(Object.keys(data), (key) => {
      if (visit.apply(schema, key)) return;
      (visit.errors.at(-1) as SchemaError).propertyName = key;
      visit.fail();
    }),
  additionalProperties(schema: Schema, data, visit) {
    if (schema === true) return;
    const { properties = {}, patternProperties = {} } = visit.schema;
    const patterns = Object.keys(patternProperties);
    visit.each(Object.keys(data), (key) => {
      if (Object.hasOwn(properties, key) || patterns.some((it) => patternOf(it).test(key))) return;
      if (schema === false) visit.fail({ additionalProperty: key });
      else visit.apply(schema, data[key], '', key);
    });
  },
  properties: (schemas: Record<string, Schema>, data, visit) =>
    visit.each(
      Object.keys(schemas),
      (key) => has(data, key) && visit.apply(schemas[key] as Schema, data[key], key, key),
    ),
  patternProperties: (schemas: Record<string, Schema>, data, visit) =>
    visit.each(Object.entries(schemas), ([pattern, schema]) =>
      visit.each(
        Object.keys(data),
        (key) => patternOf(pattern).test(key) && visit.apply(schema, data[key], pattern, key),
      ),
    ),
};

const GROUPS: [type: JsonType | undefined, keywords: Record<string, Keyword<never>>][] = [
  [undefined, OF_ANY],
  ['number', OF_NUMBERS],
  ['string', OF_STRINGS],
  ['array', OF_ARRAYS],
  ['object', OF_OBJECTS],
];

interface Step {
  keyword: string;
  /** It is skipped for values of other types. */
  type: JsonType | undefined;
  run: Keyword<never>;
}

const STEPS: Step[] = GROUPS.flatMap(([type, keywords]) =>
  Object.entries(keywords).map(([keyword, run]) => ({ keyword, type, run })),
);

/** Those that have a step, are read by another's, or refuse nothing. The rarer ones are left to Ajv. */
const KNOWN = new Set([...STEPS.map((it) => it.keyword), 'type', 'then', 'else', 'description', 'declareEvaluated']);

const pointerStep = (key: string | number) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;

/** One value's pass through the keywords of one schema. */
class Visit {
  readonly errors: SchemaError[] = [];
  keyword = '';

  constructor(
    readonly schema: SchemaObject,
    readonly data: unknown,
    readonly context: Interpreting,
  ) {}

  get isOver(): boolean {
    return this.errors.length > 0 && !this.context.allErrors;
  }

  each<Item>(items: Item[], check: (item: Item, index: number) => unknown): void {
    for (let index = 0; index < items.length && !this.isOver; index++) check(items[index] as Item, index);
  }

  fail(params: SchemaError['params'] = {}): void {
    const { keyword, schema: parentSchema, data } = this;
    const schema = parentSchema[keyword];
    this.errors.push({ keyword, instancePath: '', schemaPath: `#/${keyword}`, schema, parentSchema, data, params });
  }

  fits(schema: Schema, data: unknown): boolean {
    return this.context.subschema(schema)(data);
  }

  /** Checks `data`, which is the value's member at `key` if there is one, by the keyword's subschema at `place`. */
  apply(schema: Schema, data: unknown, place: string | number = '', key?: string | number): boolean {
    const check = this.context.subschema(schema);
    const isValid = check(data);
    if (!isValid) this.include(check, place, key);
    return isValid;
  }

  /** The errors of a check that has just failed are held by one error, which `errorsOf` unfolds. */
  include(check: Check, place: string | number = '', key?: string | number): void {
    this.errors.push({
      keyword: '$ref',
      instancePath: key === undefined ? '' : pointerStep(key),
      schemaPath: `#/${this.keyword}${pointerStep(place)}`,
      params: { errors: check.errors ?? [] },
    });
  }
}

function stepsOf(schema: SchemaObject): Step[] {
  const steps = STEPS.filter(({ keyword }) => schema[keyword] !== undefined);
  const types = typesOf(schema);
  if (!types?.length) return steps;
  // Ajv checks a lone type together with that type's keywords, if there are any, and otherwise first of all.
  const place = types.length === 1 ? steps.findIndex(({ type }) => type === types[0]) : 0;
  const run = (_: never, data: unknown) => types.some((type) => IS[type](data));
  return steps.toSpliced(Math.max(place, 0), 0, { keyword: 'type', type: undefined, run });
}

const FALSE_SCHEMA = { keyword: 'false schema', instancePath: '', schemaPath: '#/false schema', params: {} };

/** Gives the function that finds a value's errors, or nothing if Ajv has to judge the schema's own keywords. */
export function interpret(schema: Schema, context: Interpreting): ((data: unknown) => SchemaError[]) | undefined {
  if (!isSchemaObject(schema)) return () => (schema ? [] : [FALSE_SCHEMA]);
  if (!Object.keys(schema).every((keyword) => KNOWN.has(keyword))) return undefined;
  // Ajv has ways of its own with these two names.
  if (Object.hasOwn(schema.properties ?? {}, '__proto__') || schema.required?.includes('')) return undefined;
  const steps = stepsOf(schema);
  return (data) => {
    const visit = new Visit(schema, data, context);
    for (const { keyword, type, run } of steps) {
      if (type && !IS[type](data)) continue;
      visit.keyword = keyword;
      if (run(schema[keyword] as never, data as never, visit) === false) visit.fail();
      if (visit.isOver) break;
    }
    return visit.errors;
  };
}
