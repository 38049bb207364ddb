import { canonicalJson, getOwn, type JsonObject } from '../base/json.js';
import { failureTest } from '../catalog/fails-when.js';
import type { Catalog, Tool } from '../catalog/model.js';
import { isDerived } from '../catalog/proposals.js';
import { NotImplemented } from '../runtime/errors.js';
import { Defaults } from '../schema/defaults.js';
import type { SchemaObject } from '../schema/schema.js';
import { Validator } from '../schema/validator.js';
import type { ToolSource } from '../server/options.js';
import { simpler } from './samples/edits.js';
import { Sampler } from './samples/sampler.js';
import { take } from './samples/sequences.js';

const MAX_TRIES = 200;

/** Answers as the example with the same arguments does, or else as the first example, or else from the output schema. */
export function mockOf(
  tool: Tool,
  { schemas: shared, apis }: Pick<Catalog, 'schemas' | 'apis'>,
): (input: JsonObject) => unknown {
  const examples = (tool.examples ?? []).filter((example) => example.output !== undefined);
  const defaults = new Defaults(new Validator(tool.input, { shared }));
  const asReceived = (input: JsonObject) => {
    const filled = { ...defaults.fill(input) };
    return canonicalJson(filled);
  };
  const outputs = new Map(examples.toReversed().map(({ input, output }) => [asReceived(input), output]));
  const failsWhen = tool.responseMapping ? undefined : getOwn(apis, tool.api ?? '')?.failsWhen;
  const otherwise = examples[0]
    ? examples[0].output
    : tool.output
      ? madeUp(new Validator(tool.output, { shared }), failsWhen)
      : {};
  return (input) => {
    const key = canonicalJson(input);
    if (outputs.has(key)) return outputs.get(key);
    if (otherwise !== undefined) return otherwise;
    throw new NotImplemented('No result that fits the output schema could be made up. Give the tool an example.');
  };
}

/** The fullest result that the tool's API would not count as a refusal. */
function madeUp(output: Validator, failsWhen: SchemaObject | undefined): unknown {
  const sampler = new Sampler(output);
  const fullest = sampler.fullest();
  const fails = failsWhen && failureTest(failsWhen);
  if (!fails?.(fullest)) return fullest;
  const varied = [...take(sampler.variations(sampler.root), MAX_TRIES)].map(({ value }) => value);
  return [...take(simpler(fullest), MAX_TRIES), ...varied].find((it) => output.accepts(it) && !fails(it)) ?? fullest;
}

/** A tool whose bound arguments are still refused, but need no environment and no particular organization. */
export function withoutBoundValues(tool: Tool): Tool {
  const bind = Object.keys(tool.bind ?? {}).map((name) => [name, { from: 'caller.org', schema: {} }]);
  return tool.bind ? { ...tool, bind: Object.fromEntries(bind) } : tool;
}

/** A tool that runs by the handler it is given, and never by its execution method. Proposals are the server's own work. */
export function handled(tool: Tool): Tool {
  return isDerived(tool) ? tool : { ...tool, handler: tool.handler ?? tool.name };
}

export function withoutBound(tool: Tool, input: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(input).filter(([name]) => !Object.hasOwn(tool.bind ?? {}, name)));
}

/** The project with a mock in place of every handler and execution method. None of its own code is loaded. */
export function mockSource(catalog: Catalog): ToolSource {
  const loaderOf = (tool: Tool) => async () => {
    const mock = mockOf(tool, catalog);
    return { default: (input: JsonObject) => mock(withoutBound(tool, input)) };
  };
  return {
    catalog: { ...catalog, tools: catalog.tools.map(withoutBoundValues).map(handled) },
    handlers: Object.fromEntries(catalog.tools.map((tool) => [tool.name, loaderOf(tool)])),
  };
}
