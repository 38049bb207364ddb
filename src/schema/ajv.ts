// The one file that imports Ajv. It changes Ajv's behaviour only by options and keywords, and writes code only through
// Ajv's `_` template, which quotes every value. The keywords rely on the order and the parameters of Ajv's own, so the
// version is pinned.
import { _, Ajv2020, type CodeKeywordDefinition, type Format, type KeywordCxt, type Name } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import fitsMetaSchema from '#meta-schema';
import { canonicalJson, getOwn } from '../base/json.js';
import { patternOf } from '../base/regexp/match.js';
import type { Judge } from './applies.js';
import { areUnique, type Keys } from './prepare.js';
import type { SchemaError } from './problems.js';
import type { Check } from './reference-cost.js';
import { isSchemaObject, type Schema } from './schema.js';
import { fitsUnevaluatedItems } from './unevaluated-items.js';
import { walkSchema } from './walk.js';

const formats: Record<string, Format> = {
  ...fullFormats,
  // The expression that ajv-formats has for `url` takes quadratic time.
  url: (text: string) => /^(https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text),
};

export const FORMATS = Object.keys(formats);

/** A format that is unknown, or is for another type, refuses nothing. */
export function fitsFormat(name: string, value: string | number): boolean {
  const format = getOwn(formats, name) ?? true;
  if (format === true) return true;
  const { type = 'string', validate } =
    typeof format === 'object' && 'validate' in format ? format : { type: undefined, validate: format };
  if (typeof value !== type) return true;
  return validate instanceof RegExp ? validate.test(value as string) : (validate as (it: unknown) => boolean)(value);
}

/** Division leaves 0.07 / 0.01 a hair above 7, which a person still calls a multiple. */
export function isMultiple(divisor: number, value: number): boolean {
  if (Number.isInteger(divisor)) return value % divisor === 0;
  const quotient = value / divisor;
  return Math.abs(quotient - Math.round(quotient)) <= 2 * Number.EPSILON * Math.abs(quotient);
}

let metaSchema: Check | undefined;

/** Why `written` is not JSON Schema 2020-12. */
export function metaSchemaErrors(written: unknown): SchemaError[] {
  if (fitsMetaSchema(written)) return [];
  metaSchema ??= new Ajv2020({ allErrors: true, verbose: true, code: { optimize: false } }).getSchema(
    'https://json-schema.org/draft/2020-12/schema',
  ) as Check;
  return metaSchema(written) ? [] : (metaSchema.errors ?? []);
}

/** What compiled code asks for the schemas that were not compiled with it. */
interface Linker extends Judge {
  linkTo(ref: string, needsKeys: boolean): Link;
}

/** With `tracksKeys`, the check tells which keys it has evaluated, under its references too. */
type Compile = (schema: Schema, tracksKeys?: boolean) => Check;

/** Gives the function that compiles prepared schemas. Without `allErrors`, a check stops at its first error. */
export function createAjv(allErrors: boolean, linker: Linker): Compile {
  const ajv = new Ajv2020({
    allErrors,
    verbose: true,
    meta: false,
    validateSchema: false,
    addUsedSchema: false,
    strict: false,
    strictNumbers: true,
    ownProperties: true,
    messages: false,
    logger: false,
    formats,
    // Optimising doubles the time to compile, and V8 does it for a validator that is used much.
    code: { optimize: false, regExp: Object.assign((pattern: string) => patternOf(pattern), { code: 'patternOf' }) },
  });

  /** Of the schema that is being compiled. */
  let needsKeys = false;
  const compile: Compile = (schema, tracksKeys = false) => {
    needsKeys = tracksKeys;
    walkSchema(schema, (node) => {
      needsKeys ||= node.unevaluatedProperties !== undefined;
    });
    // Ajv is given a copy: if a time limit ends its compiling of an object, it never compiles that object again.
    return ajv.compile(isSchemaObject(schema) ? { ...schema } : schema);
  };

  /** Puts `code` in the place of a keyword's own, which it is given. `before` keeps the order of errors. */
  function override(keyword: string, before: string, code: (context: KeywordCxt, own: () => void) => void): void {
    const own = ajv.getKeyword(keyword) as CodeKeywordDefinition;
    ajv.removeKeyword(keyword).addKeyword({ ...own, keyword, before, code: (it) => code(it, () => own.code(it)) });
  }
  override('const', 'enum', failIfOtherValue);
  override('enum', 'not', failIfOtherValue);
  override('contains', 'uniqueItems', failIfEmpty);
  override('maxLength', 'minLength', failIfLonger);
  override('required', 'propertyNames', failIfMissing);
  override('dependentRequired', 'dependentSchemas', failIfMissing);
  // Where it stops at the first error, Ajv skips an array's other keywords if the array is shorter than its prefix.
  override('prefixItems', 'items', ({ gen }, own) => gen.block(own));

  ajv
    .removeKeyword('$ref')
    .addKeyword({
      keyword: '$ref',
      before: 'type',
      error: { message: '', params: ({ params }) => _`{errors: ${params.link}.check.errors}` },
      code: (context) => follow(context, linker.linkTo(context.schema, needsKeys)),
    })
    .removeKeyword('multipleOf')
    .addKeyword({ keyword: 'multipleOf', type: 'number', errors: false, validate: isMultiple })
    // Ajv's own compares every pair, which a large array turns into minutes.
    .removeKeyword('uniqueItems')
    .addKeyword({
      keyword: 'uniqueItems',
      type: 'array',
      errors: false,
      validate: (isWanted: boolean, items: unknown[]) => !isWanted || areUnique(items),
    })
    .removeKeyword('unevaluatedItems')
    .addKeyword({
      keyword: 'unevaluatedItems',
      type: 'array',
      errors: false,
      validate: (_rest: Schema, items: unknown[], parent = {}) => fitsUnevaluatedItems(parent, items, linker),
    })
    .addKeyword({ keyword: 'declareEvaluated', before: '$ref', code: declareEvaluated })
    .addKeyword({
      keyword: 'safeInteger',
      type: 'number',
      code: (context) => context.fail(_`Math.abs(${context.data}) > ${Number.MAX_SAFE_INTEGER}`),
    });
  return compile;
}

/**
 * What a reference leads to. Its check is made when a value first reaches it: Ajv's own `$ref` compiles all that can be
 * reached, by a recursion that overflows the stack on a chain of some 200 references.
 */
export interface Link {
  check: Check;
  keys: Keys | undefined;
}

/** A reference that fails is one error, which holds those of its target. */
function follow(context: KeywordCxt, link: Link): void {
  const { gen, data, it } = context;
  const name = gen.scopeValue('wrapper', { ref: link });
  context.setParams({ link: name });
  context.result(_`${name}.check(${data})`, () => {
    if (it.props === true || (typeof link.keys === 'object' && Object.keys(link.keys).length === 0)) return;
    const props = link.keys ?? gen.var('props', _`${name}.check.evaluated.props`);
    context.mergeEvaluated({ ...it, props, items: undefined });
  });
}

/** A check's last errors, with those under each reference in its place. `most` keeps the last few at each level. */
export function errorsOf({ errors }: Pick<Check, 'errors'>, most = Number.POSITIVE_INFINITY): SchemaError[] {
  const found: SchemaError[] = [];
  const collect = (list: Check['errors'], outer?: SchemaError) => {
    for (const error of list?.slice(-most) ?? []) {
      const placed = outer && {
        ...error,
        instancePath: outer.instancePath + error.instancePath,
        schemaPath: outer.schemaPath + error.schemaPath,
        propertyName: error.propertyName ?? outer.propertyName,
      };
      if (error.keyword === '$ref') collect(error.params.errors, placed ?? error);
      else found.push(placed ?? error);
    }
  };
  collect(errors);
  return found;
}

const call = ({ gen }: KeywordCxt, ref: (...values: never[]) => unknown): Name => gen.scopeValue('func', { ref });

/** Ajv's own comparison takes a key named `constructor` for the object's class. */
function failIfOtherValue(context: KeywordCxt, own: () => void): void {
  const { keyword, schema, data } = context;
  const values: unknown[] = keyword === 'enum' ? schema : [schema];
  const isMisread = (value: unknown) => typeof value === 'object' && JSON.stringify(value).includes('"constructor":');
  if (values.some(isMisread)) {
    const texts = new Set(values.map(canonicalJson));
    context.pass(_`${call(context, (value) => texts.has(canonicalJson(value)))}(${data})`);
  } else own();
}

/** Ajv's own counts the characters of every text, though one has no more of them than its `length`. */
function failIfLonger(context: KeywordCxt): void {
  const { data, schemaCode: most } = context;
  context.fail(_`${data}.length > ${most} && ${call(context, charactersIn)}(${data}) > ${most}`);
}

export function charactersIn(text: string): number {
  let count = 0;
  for (const _character of text) count++;
  return count;
}

/** For an empty array, Ajv's own keeps its verdict on the array before. */
function failIfEmpty(context: KeywordCxt, own: () => void): void {
  const { gen, data, parentSchema } = context;
  const { minContains: min = 1, maxContains: max } = parentSchema;
  context.setParams({ min, max });
  gen.if(
    _`${data}.length === 0 && ${min} > 0`,
    () => context.error(),
    () => gen.block(own),
  );
}

/** Where it stops at the first error, Ajv tests the name of a missing property for truth, and overlooks an empty one. */
function failIfMissing(context: KeywordCxt, own: () => void): void {
  const { keyword, schema, data, allErrors } = context;
  const has = (name: string) => _`Object.hasOwn(${data}, ${name}) && ${data}[${name}] !== undefined`;
  const lists: [string | undefined, string[]][] =
    keyword === 'required' ? [[undefined, schema]] : Object.entries(schema);
  for (const [property, names] of lists) {
    if (allErrors || !names.includes('')) continue;
    context.setParams({ missingProperty: '', property, depsCount: names.length, deps: names.join(', ') });
    context.fail(_`${property === undefined || has(property)} && !(${has('')})`);
  }
  own();
}

const NOTHING = Object.create(null);

/**
 * Ajv notes the keys that a schema has evaluated in a variable that it declares in the first branch to need one. Where
 * that branch fails, `unevaluatedProperties` then refuses the keys of the other parts, or lets the branch's own by.
 * The object inherits no `constructor` or `toString`, which would pass for evaluated keys.
 */
function declareEvaluated({ gen, it }: KeywordCxt): void {
  it.props = gen.var('props', _`Object.create(${gen.scopeValue('obj', { ref: NOTHING })})`);
}
