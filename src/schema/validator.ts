import type { ErrorObject, Options, ValidateFunction } from 'ajv/dist/2020.js';
import { TooSlow } from '../base/regexp/match.js';
import { show } from '../base/words.js';
import { createAjv, forAjv } from './ajv.js';
import { compileTargets } from './compile-order.js';
import { explain, type Problem } from './problems.js';
import { afresh, rationed, remembering, TooComplex } from './reference-cost.js';
import { isSchemaObject, type Resolve, resolver, type Schema, type SchemaObject, type Schemas } from './schema.js';

/** Collecting every error of a larger value costs more than the list is worth: it gets its first. */
const MOST_CHARACTERS_TO_EXPLAIN = 200_000;

type Compiler = ReturnType<typeof createCompiler>;

/** A schema is compiled once, however many validators refer to it or repeat its text. */
function createCompiler(options: Options, exactIntegers: boolean) {
  const ajv = createAjv({ verbose: true, ...options }, options.allErrors ? rationed : remembering);
  const addresses = new Map<Schema | undefined, string>();
  const targets = new Map<string, Schema>();
  const compiled = new Map<string, ValidateFunction>();

  function compile(schema: Schema, resolve: Resolve): ValidateFunction {
    const pending: [string, Schema][] = [];
    const address = (ref: string): string => {
      const target = resolve(ref) ?? true;
      if (!addresses.has(target)) {
        addresses.set(target, `schema${addresses.size}`);
        pending.push([addresses.get(target) as string, target]);
      }
      return addresses.get(target) as string;
    };
    const prepared = forAjv(schema, address, exactIntegers);
    for (const [id, target] of pending) {
      targets.set(id, forAjv(target, address, exactIntegers));
      ajv.addSchema(targets.get(id) as Schema, id);
    }
    compileTargets(ajv, prepared);
    const isAlias = isSchemaObject(prepared) && prepared.$ref !== undefined && Object.keys(prepared).length === 1;
    const known = isAlias ? prepared.$ref : addresses.get(schema);
    if (known) return ajv.getSchema(known) as ValidateFunction;
    const text = JSON.stringify(prepared);
    if (!compiled.has(text)) compiled.set(text, ajv.compile(prepared));
    return compiled.get(text) as ValidateFunction;
  }

  /** The schemas in Ajv's errors are the prepared ones, whose references are addresses. */
  const prepared = { compile: (schema: Schema) => ajv.compile(schema), resolve: (id: string) => targets.get(id) };
  return { compile, prepared };
}

/** An Ajv keeps all that it compiled, so each serves a batch of validators and is collected with the last of them. */
function pool(options: Options, exactIntegers: boolean): () => Compiler {
  let compiler: Compiler;
  let uses = 0;
  return () => {
    if (uses++ % 500 === 0) compiler = createCompiler(options, exactIntegers);
    return compiler;
  };
}

const pools = (exactIntegers: boolean) => ({
  judge: pool({}, exactIntegers),
  explainer: pool({ allErrors: true }, exactIntegers),
});
const POOLS = { exact: pools(true), plain: pools(false) };

interface ValidatorOptions {
  /** The catalog's shared schemas, if `schema` refers to any. */
  shared?: Schemas;
  /** Refuses an `integer` beyond 2^53, as it may have been rounded on its way here. */
  exactIntegers?: boolean;
}

/** Checks values against a bundled schema, or against any part of it. All is compiled on first use. */
export class Validator {
  readonly resolve: Resolve;
  readonly #judge: LazyParts;
  readonly #explainer: LazyParts;

  constructor(
    readonly schema: SchemaObject,
    { shared, exactIntegers }: ValidatorOptions = {},
  ) {
    const { judge, explainer } = exactIntegers ? POOLS.exact : POOLS.plain;
    this.resolve = resolver(schema, shared);
    this.#judge = new LazyParts(judge, this.resolve);
    this.#explainer = new LazyParts(explainer, this.resolve);
  }

  accepts(value: unknown, part: Schema = this.schema): boolean {
    return this.#verdict(value, part) === true;
  }

  #verdict(value: unknown, part: Schema): boolean | TooSlow {
    try {
      return afresh(() => this.#judge.of(part)(value));
    } catch (error) {
      if (error instanceof TooSlow) return error;
      throw error;
    }
  }

  /** What is wrong with `value`, in words; nothing if it is valid. */
  problems(value: unknown, part: Schema = this.schema): Problem[] {
    const verdict = this.#verdict(value, part);
    if (verdict === true) return [];
    if (verdict) return [{ path: [], message: `takes too long to match against the pattern ${show(verdict.pattern)}` }];
    const lastError = this.#judge.of(part).errors?.slice(-1) ?? [];
    const briefly = () => explain(lastError, value, this.#judge.compiler.prepared);
    if (JSON.stringify(value ?? null).length > MOST_CHARACTERS_TO_EXPLAIN) return briefly();

    const { compile, resolve } = this.#explainer.compiler.prepared;
    const errorsOf = (validate: ValidateFunction, data: unknown): ErrorObject[] =>
      validate(data) ? [] : (validate.errors ?? []);
    const errorsAgainst = (branch: Schema, data: unknown) => errorsOf(compile(branch), data);
    return (
      unlessTooComplex(() => explain(errorsOf(this.#explainer.of(part), value), value, { resolve, errorsAgainst })) ??
      briefly()
    );
  }
}

class LazyParts {
  readonly #compiled = new Map<Schema, ValidateFunction>();
  #compiler: Compiler | undefined;

  constructor(
    private readonly nextCompiler: () => Compiler,
    private readonly resolve: Resolve,
  ) {}

  get compiler(): Compiler {
    this.#compiler ??= this.nextCompiler();
    return this.#compiler;
  }

  of(part: Schema): ValidateFunction {
    let validate = this.#compiled.get(part);
    if (validate === undefined) {
      validate = this.compiler.compile(part, this.resolve);
      this.#compiled.set(part, validate);
    }
    return validate;
  }
}

function unlessTooComplex<T>(work: () => T): T | undefined {
  try {
    return afresh(work);
  } catch (error) {
    if (error instanceof TooComplex || error instanceof TooSlow) return undefined;
    throw error;
  }
}
