import { isObject, type JsonObject } from '../base/json.js';
import { excessProblem, findExcess } from '../base/json-text.js';
import { listOf, show } from '../base/words.js';
import { SchemaChecker } from '../catalog/checks/schemas.js';
import { Findings } from '../catalog/diagnostics.js';
import { type Problem, showProblems } from '../schema/problems.js';
import { type SchemaObject, typesOf } from '../schema/schema.js';
import { asArguments } from './decode.js';
import { DIALECTS, type Dialect } from './providers/index.js';
import { violationsOf } from './rules/violations.js';
import { Source } from './source.js';
import { wireOf } from './wire/index.js';

export interface Adapted {
  /** What to send the provider. */
  schema: SchemaObject;
  /** Whether it may be sent with `strict: true`. */
  strict: boolean;
  /** What is enforced only at run time, by `decode`. */
  notices: string[];
  /** Turns valid arguments into what a model would send. */
  encode(value: JsonObject): JsonObject;
  /**
   * Turns what a model sent, parsed or as its raw text and in any dialect, back into arguments. It throws
   * `InvalidArguments` unless they are valid for the source schema. Defaults are not filled in.
   */
  decode(wire: unknown): JsonObject;
}

/** Its message names each wrong argument as the model spelt it, and is fit to be shown to the model. */
export class InvalidArguments extends Error {
  override name = 'InvalidArguments';

  constructor(readonly problems: Problem[]) {
    super(`Invalid arguments: ${showProblems(problems, 'the arguments')}.`);
  }
}

/** Rewrites a tool's input schema, which is JSON Schema 2020-12 with an object root, so that a provider takes it. */
export function adapt(schema: object, dialect: Dialect): Adapted {
  const source = new Source(bundle(schema));
  const wire = wireOf(source, known(dialect));
  return {
    schema: structuredClone(wire.schema),
    strict: DIALECTS[wire.dialect].strict === true,
    notices: wire.notices,
    encode: (value) => wire.encode(value as never) as JsonObject,
    decode(sent) {
      const parsed = asArguments(sent);
      if (!isObject(parsed)) throw new InvalidArguments([{ path: [], message: 'must be a JSON object' }]);
      const excess = findExcess(parsed);
      const decoded = excess ? { problems: [excessProblem(excess)] } : source.decode(parsed);
      if (decoded.problems) throw new InvalidArguments(decoded.problems);
      return decoded.value;
    },
  };
}

/** The offline checker: each rule of the dialect's provider that a wire schema breaks, in words. */
export function checkDialect(schema: SchemaObject, dialect: Dialect): string[] {
  return violationsOf(schema, DIALECTS[known(dialect)]);
}

function known(dialect: Dialect): Dialect {
  if (Object.hasOwn(DIALECTS, dialect)) return dialect;
  throw new TypeError(`There is no dialect ${show(dialect)}. Use ${listOf(Object.keys(DIALECTS), 'or')}.`);
}

function bundle(schema: object): SchemaObject {
  const findings = new Findings();
  const bundled = isObject(schema)
    ? new SchemaChecker(findings).bundle(schema, { file: 'schema', path: [] })
    : undefined;
  const errors = findings.all.filter(({ severity }) => severity === 'error');
  if (errors.length > 0)
    throw new TypeError(errors.map(({ place, message }) => `#/${place.path.join('/')}: ${message}`).join('\n'));
  if (!bundled || typesOf(bundled)?.includes('object') === false)
    throw new TypeError('The schema must describe an object.');
  return { ...bundled, type: 'object' };
}
