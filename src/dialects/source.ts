import { isObject, type JsonObject } from '../catalog/json.js';
import { excessProblem, findExcess } from '../catalog/json-text.js';
import type { Problem } from '../catalog/problems.js';
import type { Resolve, SchemaObject } from '../catalog/schema.js';
import { Validator } from '../catalog/validator.js';
import { Decoding } from './decode.js';
import { type Normal, normalise } from './shapes/normalise.js';
import { MARK, Spelling } from './spelling.js';

export type Decoded = { value: JsonObject; problems?: undefined } | { problems: Problem[] };

/** A tool's compiled input, with what all its dialects share. Plain calls never cause any of that to be worked out. */
export class Source {
  readonly validator: Validator;
  readonly resolve: Resolve;
  #normal: Normal | undefined;
  #spelling: Spelling | undefined;

  /** `schema` is bundled and self-contained. */
  constructor(
    readonly schema: SchemaObject,
    options?: { exactIntegers: boolean },
  ) {
    this.validator = new Validator(schema, options);
    this.resolve = this.validator.resolve;
  }

  get normal(): Normal {
    this.#normal ??= normalise(this.schema);
    return this.#normal;
  }

  get spelling(): Spelling {
    this.#spelling ??= new Spelling(this.normal.names);
    return this.#spelling;
  }

  /** A wire's root with the title and description of the source's. */
  described(root: SchemaObject): SchemaObject {
    const { title, description } = this.schema;
    return { ...root, ...(title && { title }), ...(description && { description }) };
  }

  /** Checks plain arguments. */
  check(value: JsonObject): Decoded {
    return this.validator.accepts(value) ? { value } : { problems: this.validator.problems(value) };
  }

  /** Reads arguments that are plain or in any dialect, and checks them. Problems name them as they were spelt. */
  decode(sent: JsonObject): Decoded {
    const { validator } = this;
    const isMarked = hasMarkedKey(sent);
    if (!isMarked && validator.accepts(sent)) return { value: sent };
    const decoding = new Decoding(this.normal.root, this.spelling, sent);
    if (isMarked && !decoding.hasWireKeys && validator.accepts(sent)) return { value: sent };

    const { value } = decoding;
    const excess = decoding.hasText ? findExcess(value) : undefined;
    if (decoding.problems.length === 0 && !excess && validator.accepts(value)) return { value };

    const traced = new Decoding(this.normal.root, this.spelling, sent, true);
    if (traced.problems.length > 0) return { problems: traced.problems };
    const problems = excess ? [excessProblem(excess)] : validator.problems(value);
    return { problems: problems.map((problem) => ({ ...problem, path: traced.asSpelt(problem.path) })) };
  }
}

function hasMarkedKey(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasMarkedKey);
  if (!isObject(value)) return false;
  for (const key in value) if (key.includes(MARK) || hasMarkedKey(value[key])) return true;
  return false;
}
