import { _, Ajv2020, type KeywordCxt, type Options } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { canonicalJson, mapValues } from '../base/json.js';
import { patternOf } from '../base/regexp/match.js';
import type { Wrap } from './reference-cost.js';
import {
  ASSERTIONS,
  isSchemaObject,
  type Schema,
  type SchemaObject,
  transformSchema,
  typesOf,
  walkSchema,
} from './schema.js';
import { unevaluatedItems } from './unevaluated-items.js';

const BRANCHING = [
  'anyOf',
  'oneOf',
  'allOf',
  'if',
  'not',
  'contains',
  'dependentSchemas',
  'patternProperties',
  'unevaluatedItems',
];

export const FORMATS = Object.keys(fullFormats);

/** Division leaves 0.07 / 0.01 a hair above 7, which a person still calls a multiple. */
export function isMultiple(divisor: number, value: number): boolean {
  if (Number.isInteger(divisor)) return value % divisor === 0;
  const quotient = value / divisor;
  return Math.abs(quotient - Math.round(quotient)) <= 2 * Number.EPSILON * Math.abs(quotient);
}

/** Ajv's own `uniqueItems` compares every pair, which a large array turns into minutes. */
function isUnique(wanted: boolean, items: unknown[]): boolean {
  return !wanted || new Set(items.map(canonicalJson)).size === items.length;
}

/** Ajv's own `maxLength` counts the characters of every text, though one has no more of them than its `length`. */
function failIfLonger(context: KeywordCxt): void {
  const { gen, data, schemaCode: most } = context;
  const count = gen.scopeValue('func', { ref: charactersIn });
  context.fail(_`${data}.length > ${most} && ${count}(${data}) > ${most}`);
}

function charactersIn(text: string): number {
  let count = 0;
  for (const _character of text) count++;
  return count;
}

/** Whether a schema checks one value against several others, which is what can multiply the work. */
function isBranching(schema: unknown): boolean {
  let found = false;
  walkSchema(schema, (node) => {
    found ||=
      BRANCHING.some((keyword) => keyword in node) || ('$ref' in node && ('properties' in node || 'items' in node));
  });
  return found;
}

/** Has the function in Ajv's generated source pass through `wrap`. `self` is the Ajv. */
function wrapped(source: string): string {
  const [start, name] = /return function (validate\d+)\(/.exec(source) ?? [];
  return start ? `${source.replace(start, `const ${name} = self.wrap(function (`)}); return ${name};` : source;
}

/**
 * Ajv notes the keys that a schema has evaluated in a variable that it declares in the first branch to need one. Where
 * that branch fails, `unevaluatedProperties` then refuses the keys of the other parts, or lets the branch's own by.
 */
function declareEvaluated({ gen, it }: KeywordCxt): void {
  it.props = gen.var('props', _`{}`);
}

/**
 * Ajv tests two things for truth: the name of a missing property, so it would never miss one whose name is empty, and
 * whether a key was evaluated, so it would take `constructor` and the other inherited names to have been.
 */
function mended(source: string): string {
  return source
    .replace(/\((missing\d+ = "")\)/g, '($1, true)')
    .replace(/\|\| !(props\d+\[key\d+\])/g, '|| $1 !== true');
}

export function createAjv(options: Options, wrap: Wrap): Ajv2020 {
  const ajv = new Ajv2020({
    meta: false,
    validateSchema: false,
    addUsedSchema: false,
    strict: false,
    strictNumbers: true,
    ownProperties: true,
    // Inlining and optimising double the time to compile, and V8 does both itself for a validator that is used much.
    inlineRefs: false,
    messages: false,
    logger: false,
    // The expression that ajv-formats has for `url` takes quadratic time.
    formats: { ...fullFormats, url: (text) => /^(https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text) },
    code: {
      optimize: false,
      process: (source, it) =>
        mended(it?.baseId && (options.allErrors || isBranching(it.schema)) ? wrapped(source) : source),
      regExp: Object.assign((pattern: string) => patternOf(pattern), { code: 'patternOf' }),
    },
    ...options,
  });
  return Object.assign(ajv, { wrap })
    .removeKeyword('multipleOf')
    .addKeyword({ keyword: 'multipleOf', type: 'number', errors: false, validate: isMultiple })
    .removeKeyword('maxLength')
    .addKeyword({
      keyword: 'maxLength',
      type: 'string',
      before: 'minLength',
      error: { message: '', params: ({ schemaCode }) => _`{limit: ${schemaCode}}` },
      code: failIfLonger,
    })
    .removeKeyword('uniqueItems')
    .addKeyword({ keyword: 'uniqueItems', type: 'array', errors: false, validate: isUnique })
    .removeKeyword('unevaluatedItems')
    .addKeyword(unevaluatedItems(ajv))
    .addKeyword({ keyword: 'declareEvaluated', before: '$ref', code: declareEvaluated })
    .addKeyword({
      keyword: 'safeInteger',
      type: 'number',
      code: (context) => context.fail(_`Math.abs(${context.data}) > ${Number.MAX_SAFE_INTEGER}`),
    });
}

/**
 * A schema as Ajv is given it, with references as `address` gives them. Other keywords are left out, since
 * Ajv reads meaning into some that JSON Schema does not have (`nullable`, `id`, `$async`).
 */
export function forAjv(schema: Schema, address: (ref: string) => string, exactIntegers = false): Schema {
  return transformSchema(schema, (node) => {
    if (node.enum?.length === 0) return { not: true };
    const kept: SchemaObject = {};
    for (const keyword in node) if (ASSERTIONS.has(keyword) || keyword === 'description') kept[keyword] = node[keyword];
    if (node.$ref !== undefined) kept.$ref = address(node.$ref);
    const types = typesOf(node);
    if (exactIntegers && types?.includes('integer') && !types.includes('number')) kept.safeInteger = true;
    return withShallowCode(withExactEvaluation(withLongChoiceAsEnum(kept)));
  });
}

/** Has only the parts that a value fits count as having evaluated its keys. */
function withExactEvaluation(node: SchemaObject): SchemaObject {
  // A function is left out where a message quotes the schema as JSON.
  const declaring = { declareEvaluated };
  // Ajv counts the keys of an `if` that fails, though not those of a union's branch, and skips an `if` that stands alone.
  if (node.if !== undefined) {
    const then = isSchemaObject(node.then) ? { ...node.then, ...declaring } : node.then === false ? false : declaring;
    return { ...node, ...declaring, if: { ...declaring, anyOf: [node.if] }, then };
  }
  const mayNameKeys = (branch: Schema) => isSchemaObject(branch) && typesOf(branch)?.includes('object') !== false;
  const isConditional = node.dependentSchemas || node.anyOf?.some(mayNameKeys) || node.oneOf?.some(mayNameKeys);
  return isConditional ? { ...node, ...declaring } : node;
}

const MOST_NESTED = 200;

/** Ajv nests each property's code inside that of the one before, which overflows the stack for thousands of them. */
function withShallowCode(node: SchemaObject): SchemaObject {
  const entries = Object.entries(node.properties ?? {});
  if (entries.length <= MOST_NESTED) return node;
  const runs = Array.from({ length: Math.ceil(entries.length / MOST_NESTED) }, (_, run) => ({
    properties: Object.fromEntries(entries.slice(run * MOST_NESTED, (run + 1) * MOST_NESTED)),
  }));
  return { ...node, properties: mapValues(node.properties ?? {}, () => true), allOf: [...(node.allOf ?? []), ...runs] };
}

/** It nests a union's branches too, and a list of values with titles is written as a union of constants. */
function withLongChoiceAsEnum(node: SchemaObject): SchemaObject {
  const keyword = node.oneOf ? 'oneOf' : 'anyOf';
  const { [keyword]: branches = [], ...rest } = node;
  if (branches.length <= MOST_NESTED || node.enum) return node;
  const isConstant = (branch: Schema): branch is SchemaObject =>
    isSchemaObject(branch) &&
    'const' in branch &&
    Object.keys(branch).every((key) => key === 'const' || key === 'description');
  const values = branches.filter(isConstant).map((branch) => branch.const);
  return values.length === branches.length && isUnique(true, values) ? { ...rest, enum: values } : node;
}
