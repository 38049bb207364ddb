import { defaultsFiller } from '../catalog/defaults.js';
import { Failure } from '../catalog/failures.js';
import { isObject, type JsonObject } from '../catalog/json.js';
import { DEEPEST_ARGUMENT, findExcess } from '../catalog/json-text.js';
import { IDEMPOTENCY_ARGUMENT, type Tool } from '../catalog/model.js';
import { type Problem, showProblems } from '../catalog/problems.js';
import { type Schemas, standalone, typesOf } from '../catalog/schema.js';
import { Validator } from '../catalog/validator.js';
import type { Caller } from './caller.js';

export interface Arguments {
  /** Valid, with defaults filled in. */
  input: JsonObject;
  idempotencyKey?: string;
}

const INEXACT = `is too large to be read exactly: an integer must be within ±${Number.MAX_SAFE_INTEGER}`;

function invalid(problems: Problem[]): Failure {
  return new Failure('unprocessable', `Invalid arguments: ${showProblems(problems, 'the arguments')}.`);
}

/** Turns what a caller sent for one tool into what its handler is given. */
export class ArgumentReader {
  readonly #validator: Validator;
  readonly #fillDefaults: (input: JsonObject) => void;
  readonly #bound;

  constructor(
    private readonly tool: Tool,
    shared: Schemas,
  ) {
    this.#validator = new Validator(standalone(tool.input, shared), { exactIntegers: true });
    this.#fillDefaults = defaultsFiller(this.#validator);
    this.#bound = Object.entries(tool.bind ?? {}).map(([name, { from, schema }]) => ({
      name,
      from,
      validator: new Validator(schema, { exactIntegers: true }),
      isNumeric: typesOf(schema)?.includes('string') === false,
    }));
  }

  read(sent: unknown): Arguments | Failure {
    const excess = findExcess(sent);
    if (excess?.kind === 'depth') {
      return new Failure('payload_too_large', `The arguments are nested deeper than ${DEEPEST_ARGUMENT} levels.`);
    }
    if (!isObject(sent)) return invalid([{ path: [], message: 'must be a JSON object' }]);
    if (excess) return invalid([{ path: excess.path, message: INEXACT }]);

    const problems: Problem[] = [];
    let input = sent;
    let idempotencyKey: string | undefined;
    if (this.tool.class !== 'read' && Object.hasOwn(sent, IDEMPOTENCY_ARGUMENT)) {
      const { [IDEMPOTENCY_ARGUMENT]: key, ...rest } = sent;
      input = rest;
      if (typeof key === 'string' && key.length <= 255) idempotencyKey = key || undefined;
      else if (key !== null)
        problems.push({ path: [IDEMPOTENCY_ARGUMENT], message: 'must be a string of at most 255 characters' });
    }
    for (const { name } of this.#bound) {
      if (!Object.hasOwn(input, name)) continue;
      const { [name]: _sent, ...rest } = input;
      input = rest;
      problems.push({ path: [name], message: 'is set by the server and must not be sent' });
    }
    if (problems.length > 0 || !this.#validator.accepts(input))
      return invalid([...problems, ...this.#validator.problems(input)]);
    this.#fillDefaults(input);
    return { input, idempotencyKey };
  }

  /** Adds the bound arguments. A value that is missing or does not fit is the operator's mistake, not the caller's. */
  bind(input: JsonObject, caller: Caller): void {
    for (const { name, from, validator, isNumeric } of this.#bound) {
      const text =
        from === 'caller.org' ? caller.org : from === 'caller.subject' ? caller.subject : process.env[from.env];
      // "007" and "7" may be two tenants, so only a number's one plain spelling is taken for it.
      const value = isNumeric && String(Number(text)) === text ? Number(text) : text;
      if (!text || !validator.accepts(value)) {
        throw new Error(
          `The bound argument ${name} cannot be filled: ${JSON.stringify(from)} is not set or does not fit its schema.`,
        );
      }
      input[name] = value;
    }
  }
}
