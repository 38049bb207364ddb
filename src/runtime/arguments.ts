import { andThen, type Eventually } from '../base/eventually.js';
import { Failure, INVALID_ARGUMENTS } from '../base/failures.js';
import { getOwn, isObject, type JsonObject } from '../base/json.js';
import { toJsonData } from '../base/json-data.js';
import { excessProblem, findExcess } from '../base/json-text.js';
import { claimOf } from '../catalog/claims.js';
import { IDEMPOTENCY_ARGUMENT, type Tool } from '../catalog/model.js';
import { asArguments } from '../dialects/decode.js';
import { Source } from '../dialects/source.js';
import { Defaults } from '../schema/defaults.js';
import { type Problem, showProblems } from '../schema/problems.js';
import { standalone } from '../schema/references.js';
import { type Schemas, typesOf } from '../schema/schema.js';
import { Validator } from '../schema/validator.js';
import { projectPatterns } from '../workers/patterns/runner.js';
import type { Bindable } from './caller.js';
import type { Surface } from './gate.js';

export interface Arguments {
  /** Valid, with defaults filled in. */
  input: JsonObject;
  /** Before defaults were filled in. Where the schema has none it is `input` itself, which binding and a handler change. */
  given: JsonObject;
  idempotencyKey?: string;
}

/** A small call could otherwise grow to any size, by defaults that nest or that fill each item of a list. */
const MAX_TENANT_DEFAULTS_MB = 1;

function invalid(problems: Problem[]): Failure {
  const code = problems.some(({ keyword }) => keyword === 'depth') ? 'payload_too_large' : 'unprocessable';
  return new Failure(code, `${INVALID_ARGUMENTS}${showProblems(problems, 'the arguments')}.`, { problems });
}

/** Turns what a caller sent for one tool into what its handler is given. */
export class ArgumentReader {
  readonly #source: Source;
  readonly #defaults: Defaults;
  readonly #bound;

  constructor(
    private readonly tool: Tool,
    shared: Schemas,
    private readonly isTenantDefined = false,
  ) {
    this.#source = new Source(standalone(tool.input, shared), { exactIntegers: true });
    this.#defaults = new Defaults(this.#source.validator);
    this.#bound = Object.entries(tool.bind ?? {}).map(([name, { from, schema }]) => ({
      name,
      from,
      validator: new Validator(schema, { exactIntegers: true }),
      isNumeric: typesOf(schema)?.includes('string') === false,
    }));
  }

  /** A model's arguments may be in any dialect, and are mended. An application's or a person's are taken as they are. */
  read(raw: unknown, surface: Surface): Arguments | Failure {
    const isPlain = surface !== 'agent' && surface !== 'mcp';
    const sent = isPlain ? raw : asArguments(raw);
    const excess = findExcess(sent);
    if (excess) return invalid([excessProblem(excess)]);
    if (!isObject(sent)) return invalid([{ path: [], message: 'must be a JSON object' }]);

    const problems: Problem[] = [];
    let given = sent;
    let idempotencyKey: string | undefined;
    if (this.tool.class !== 'read' && Object.hasOwn(sent, IDEMPOTENCY_ARGUMENT)) {
      const { [IDEMPOTENCY_ARGUMENT]: key, ...rest } = sent;
      given = rest;
      if (typeof key === 'string' && key.length <= 255) idempotencyKey = key || undefined;
      else if (key !== null)
        problems.push({ path: [IDEMPOTENCY_ARGUMENT], message: 'must be a string of at most 255 characters' });
    }

    const read = isPlain ? this.#source.check(given) : this.#source.decode(given);
    // An open root would take a bound name, and JSON text could hide one, so it is looked for in what was decoded.
    for (const { name } of this.#bound) {
      if (Object.hasOwn(read.problems ? given : read.value, name))
        problems.push({ path: [name], message: 'is set by the server and must not be sent' });
    }
    if (this.tool.class !== 'read' && !read.problems && Object.hasOwn(read.value, IDEMPOTENCY_ARGUMENT)) {
      problems.push({ path: [IDEMPOTENCY_ARGUMENT], message: 'must be sent as an argument of its own' });
    }
    if (read.problems || problems.length > 0) {
      const isNew = ({ path }: Problem) => !problems.some((it) => it.path[0] === path[0]);
      return invalid([...problems, ...(read.problems ?? []).filter(isNew)]);
    }
    const input = this.#defaults.fill(read.value, this.isTenantDefined ? MAX_TENANT_DEFAULTS_MB * 2 ** 20 : undefined);
    if (!input) return invalid([{ path: [], message: `would be given over ${MAX_TENANT_DEFAULTS_MB} MB of defaults` }]);
    return { input, given: read.value, idempotencyKey };
  }

  /**
   * Adds the bound arguments. A caller who lacks a claim is refused. Any other value that is missing or does not fit is
   * the operator's mistake.
   */
  bind(input: JsonObject, caller: Bindable): Eventually<void> {
    if (this.#bound.length === 0) return;
    const found = projectPatterns.run(undefined, () => this.#boundValues(caller));
    return andThen(found, (filled) => {
      if (filled instanceof Failure) throw new Error(`A bound argument cannot be filled. ${filled.message}`);
      if ('error' in filled) throw filled.error;
      Object.assign(input, filled.values);
    });
  }

  #boundValues(caller: Bindable): { values: JsonObject } | { error: Error } {
    const values: JsonObject = {};
    for (const { name, from, validator, isNumeric } of this.#bound) {
      if (typeof from === 'object' && 'value' in from) {
        values[name] = structuredClone(from.value);
        continue;
      }
      const claim = claimOf(from);
      const given = typeof from === 'object' ? process.env[from.env] : ofCaller(caller, from, claim);
      // "007" and "7" may be two tenants, so only a number's one plain spelling is taken for it.
      const value = isNumeric && String(Number(given)) === given ? Number(given) : given;
      if (given == null || given === '' || !validator.accepts(value))
        return { error: claim === undefined ? unfilled(name, from) : lacking(claim) };
      values[name] = typeof value === 'object' ? new Defaults(validator).fill(structuredClone(value)) : value;
    }
    return { values };
  }
}

function ofCaller({ org, subject, claims }: Bindable, from: string, claim: string | undefined): unknown {
  if (claim !== undefined) return toJsonData(getOwn(claims, claim));
  return from === 'caller.org' ? org : subject;
}

function unfilled(name: string, from: unknown): Error {
  return new Error(
    `The bound argument ${name} cannot be filled: ${JSON.stringify(from)} is not set or does not fit its schema.`,
  );
}

function lacking(claim: string): Failure {
  return new Failure('forbidden', `This needs the claim ${claim}, which the credential lacks or has in another form.`);
}
