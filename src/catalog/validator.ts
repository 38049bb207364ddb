import type { Ajv2020, ErrorObject, Options, ValidateFunction } from 'ajv/dist/2020.js';
import { budget, createAjv, forAjv, TooComplex } from './ajv.js';
import { mapValues } from './json.js';
import { explain, type Problem } from './problems.js';
import { type Resolve, resolver, type Schema, type SchemaObject } from './schema.js';

const STEPS_TO_JUDGE = 5_000_000;
const STEPS_TO_EXPLAIN = 20_000;
/** Collecting every error of a larger value costs more than the list is worth: it gets its first. */
const MOST_CHARACTERS_TO_EXPLAIN = 200_000;

/** An Ajv keeps all that it compiled, so each serves a batch of schemas and is collected with the last of them. */
function pool(options: Options): () => Ajv2020 {
  let ajv: Ajv2020;
  let uses = 0;
  return () => {
    if (uses++ % 100 === 0) ajv = createAjv(options);
    return ajv;
  };
}

const judges = pool({ verbose: true });
const explainers = pool({ verbose: true, allErrors: true });
let documents = 0;

/** Checks values against a self-contained schema, or against any part of it. All is compiled on first use. */
export class Validator {
  readonly resolve: Resolve;
  readonly #judge = this.#compiler(judges);
  readonly #explainer = this.#compiler(explainers);

  /** With `exactIntegers`, an `integer` beyond 2^53 is refused, as it may have been rounded on its way here. */
  constructor(
    readonly schema: SchemaObject,
    private readonly options = { exactIntegers: false },
  ) {
    this.resolve = resolver(schema);
  }

  accepts(value: unknown, part: Schema = this.schema): boolean {
    budget.steps = STEPS_TO_JUDGE;
    return unlessTooComplex(() => this.#judge.part(part)(value)) ?? false;
  }

  /** What is wrong with `value`, in words; nothing if it is valid. */
  problems(value: unknown, part: Schema = this.schema): Problem[] {
    if (this.accepts(value, part)) return [];
    if (budget.steps < 0) return [{ path: [], message: 'is nested too intricately to be checked' }];
    const lastError = this.#judge.part(part).errors?.slice(-1) ?? [];
    budget.steps = JSON.stringify(value ?? null).length > MOST_CHARACTERS_TO_EXPLAIN ? -1 : STEPS_TO_EXPLAIN;
    const errorsOf = (validate: ValidateFunction, data: unknown): ErrorObject[] => {
      if (budget.steps < 0) throw new TooComplex();
      return validate(data) ? [] : (validate.errors ?? []);
    };
    const { part: explainer, prepared } = this.#explainer;
    const resolve = (ref: string) => this.resolve(ref.slice(ref.indexOf('#')));
    const errorsAgainst = (branch: Schema, data: unknown) => errorsOf(prepared(branch), data);
    return (
      unlessTooComplex(() => explain(errorsOf(explainer(part), value), value, { resolve, errorsAgainst })) ??
      explain(lastError, value, { resolve })
    );
  }

  #compiler(nextAjv: () => Ajv2020) {
    const id = `schema${documents++}`;
    const compiled = new Map<Schema, ValidateFunction>();
    let ajv: Ajv2020 | undefined;
    const prepare = (schema: Schema) => forAjv(schema, id, this.options);
    const prepared = (schema: Schema): ValidateFunction => {
      ajv ??= nextAjv().addSchema({ $defs: mapValues(this.schema.$defs ?? {}, prepare) }, id);
      return ajv.compile(schema);
    };
    const part = (schema: Schema): ValidateFunction => {
      let validate = compiled.get(schema);
      if (validate === undefined) {
        validate = prepared(prepare(schema));
        compiled.set(schema, validate);
      }
      return validate;
    };
    return { part, prepared };
  }
}

function unlessTooComplex<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof TooComplex) return undefined;
    throw error;
  }
}
