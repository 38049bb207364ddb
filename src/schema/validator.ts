import { MatchTimeoutError } from '../base/regexp/match.js';
import { show } from '../base/words.js';
import { errorsOf } from './ajv.js';
import { createChecks } from './checks.js';
import { prepare } from './prepare.js';
import { explain, type Problem } from './problems.js';
import { type Check, SchemaTooComplexError, withFreshMemo } from './reference-cost.js';
import { type Resolve, resolver } from './references.js';
import type { Schema, SchemaObject, Schemas } from './schema.js';

/** Collecting every error of a larger value costs more than the list is worth: it gets its first. */
const MAX_CHARACTERS_TO_EXPLAIN = 200_000;

type Compiler = ReturnType<typeof createCompiler>;

/** A schema is compiled once, however many validators refer to it or repeat its text. */
function createCompiler(allErrors: boolean, exactIntegers: boolean) {
  const addresses = new Map<Schema, string>();
  /** Each target is prepared when it is first asked for. */
  const targets = new Map<string, Schema | (() => Schema)>();
  const byText = new Map<string, Schema>();

  function prepareWith(schema: Schema, resolve: Resolve): Schema {
    const address = (ref: string): string => {
      const target = resolve(ref) ?? true;
      if (!addresses.has(target)) {
        const id = `schema${addresses.size}`;
        // In this order, a time limit cannot leave an address that leads nowhere.
        targets.set(id, () => prepareWith(target, resolve));
        addresses.set(target, id);
      }
      return addresses.get(target) as string;
    };
    return prepare(schema, address, exactIntegers);
  }

  /** The schemas in Ajv's errors are the prepared ones, whose references are addresses. */
  const resolvePrepared: Resolve = (id) => {
    const target = targets.get(id);
    if (typeof target !== 'function') return target;
    return targets.set(id, target()).get(id) as Schema;
  };
  const compilePrepared = createChecks(allErrors, resolvePrepared);

  function compile(schema: Schema, resolve: Resolve): Check {
    const known = addresses.get(schema);
    const prepared = known ? { $ref: known } : prepareWith(schema, resolve);
    const text = JSON.stringify(prepared);
    if (!byText.has(text)) byText.set(text, prepared);
    return compilePrepared(byText.get(text) as Schema);
  }

  return { compile, prepared: { compile: compilePrepared, resolve: resolvePrepared } };
}

/** An Ajv keeps all that it compiled, so each serves a batch of validators and is collected with the last of them. */
function pool(allErrors: boolean, exactIntegers: boolean): () => Compiler {
  let compiler: Compiler;
  let uses = 0;
  return () => {
    if (uses++ % 500 === 0) compiler = createCompiler(allErrors, exactIntegers);
    return compiler;
  };
}

const pools = (exactIntegers: boolean) => ({
  judge: pool(false, exactIntegers),
  explainer: pool(true, exactIntegers),
});
const POOLS = { exact: pools(true), plain: pools(false) };

interface ValidatorOptions {
  /** The catalog's shared schemas, if `schema` refers to any. */
  shared?: Schemas;
  /** Refuses an `integer` beyond 2^53, as it may have been rounded on its way here. */
  exactIntegers?: boolean;
}

/** Checks values against a bundled schema, or against any part of it. Nothing is prepared before its first use. */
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

  #verdict(value: unknown, part: Schema): boolean | MatchTimeoutError {
    try {
      return withFreshMemo(() => this.#judge.of(part)(value));
    } catch (error) {
      if (error instanceof MatchTimeoutError) return error;
      throw error;
    }
  }

  /** What is wrong with `value`, in words; nothing if it is valid. */
  problems(value: unknown, part: Schema = this.schema): Problem[] {
    const verdict = this.#verdict(value, part);
    if (verdict === true) return [];
    if (verdict) return [{ path: [], message: `takes too long to match against the pattern ${show(verdict.pattern)}` }];
    const lastError = errorsOf(this.#judge.of(part), 1);
    const briefly = () => explain(lastError, value, this.#judge.compiler.prepared);
    if (JSON.stringify(value ?? null).length > MAX_CHARACTERS_TO_EXPLAIN) return briefly();

    const { compile, resolve } = this.#explainer.compiler.prepared;
    const errorsIn = (check: Check, data: unknown) => (check(data) ? [] : errorsOf(check));
    const errorsAgainst = (branch: Schema, data: unknown) => errorsIn(compile(branch), data);
    return (
      unlessTooComplex(() => explain(errorsIn(this.#explainer.of(part), value), value, { resolve, errorsAgainst })) ??
      briefly()
    );
  }
}

class LazyParts {
  readonly #compiled = new Map<Schema, Check>();
  #compiler: Compiler | undefined;

  constructor(
    private readonly nextCompiler: () => Compiler,
    private readonly resolve: Resolve,
  ) {}

  get compiler(): Compiler {
    this.#compiler ??= this.nextCompiler();
    return this.#compiler;
  }

  of(part: Schema): Check {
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
    return withFreshMemo(work);
  } catch (error) {
    if (error instanceof SchemaTooComplexError || error instanceof MatchTimeoutError) return undefined;
    throw error;
  }
}
