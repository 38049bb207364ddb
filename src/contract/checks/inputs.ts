import { canonicalJson, isObject, type JsonObject, type Path } from '../../base/json.js';
import { distinctBy } from '../../base/lists.js';
import type { Tool } from '../../catalog/model.js';
import { Source } from '../../dialects/source.js';
import { standalone } from '../../schema/references.js';
import type { Schemas } from '../../schema/schema.js';
import { Sampler } from '../samples/sampler.js';
import { take } from '../samples/sequences.js';

const MAX_VARIATIONS = 600;
const MAX_OF_EACH = 60;
const RANDOM_INPUTS = 6;

/** The arguments that one tool is tried with. */
export interface Inputs {
  source: Source;
  /** The smallest first, and then the fullest. */
  valid: JsonObject[];
  /** One for each constraint that could be broken, with the argument that breaks it. */
  invalid: { input: JsonObject; path: Path }[];
}

export function inputsFor(tool: Tool, shared: Schemas, seed: number): Inputs {
  const source = new Source(standalone(tool.input, shared), { exactIntegers: true });
  const { validator } = source;
  const sampler = new Sampler(validator, seed);
  const variations = [...take(sampler.variations(sampler.root), MAX_VARIATIONS)];
  const examples = (tool.examples ?? []).map((example) => example.input);
  const random = Array.from({ length: RANDOM_INPUTS }, () => sampler.random());

  // An example's ids exist, so boundaries that are set in one get further into a handler than made-up ones do.
  const onExamples = examples
    .slice(0, 1)
    .flatMap((example) =>
      variations.flatMap(({ value, path: [name] }) =>
        isObject(value) && name !== undefined && name in value ? [{ ...example, [name]: value[name] }] : [],
      ),
    );
  const isValid = (value: unknown): value is JsonObject => isObject(value) && validator.accepts(value);
  const distinct = (values: unknown[]) => distinctBy(values.filter(isValid), canonicalJson);
  const edges = [variations.map(({ value }) => value), onExamples].flatMap((values) =>
    distinct(values).slice(0, MAX_OF_EACH),
  );
  const valid = distinct([sampler.smallest(sampler.root), sampler.fullest(), ...examples, ...random, ...edges]);

  const invalid = new Map<string, Inputs['invalid'][number]>();
  for (const { value } of variations) {
    // What the decoder reads as valid, such as a null for an optional argument, breaks nothing.
    const [problem, ...more] = (isObject(value) && source.decode(value).problems) || [];
    const constraint = problem && JSON.stringify([problem.path, problem.keyword]);
    if (problem && constraint && more.length < 2 && !invalid.has(constraint))
      invalid.set(constraint, { input: value as JsonObject, path: problem.path });
  }
  return { source, valid, invalid: [...invalid.values()].slice(0, MAX_OF_EACH) };
}
