// A client throws when a result does not fit the tool's `outputSchema`, even after a write was done. So what is
// advertised and what is sent are decided together, here.
import { mapValues } from '../../base/json.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { methodOf } from '../../methods/registry.js';
import { certainParts } from '../../schema/applies.js';
import { inlineRoot, resolver } from '../../schema/references.js';
import { ASSERTIONS, type SchemaObject, typesOf } from '../../schema/schema.js';
import { Validator } from '../../schema/validator.js';
import { asObject, inlined } from './inline.js';
import { portable } from './portable.js';

/** Holds the result of a call from before the output schema changed, when a retry is answered with it. */
const EARLIER = 'earlier__result';

export interface McpOutput {
  schema: SchemaObject;
  /** The result is under `result`. */
  isWrapped: boolean;
  /** A result's JSON as structured content that fits `schema`. */
  structured(json: string, isReplay?: boolean): string;
}

/** How a tool's result is sent as structured content, if it is: hosts may show that to a model in place of the fenced text. */
export function mcpOutput(tool: Tool, catalog: Catalog): McpOutput | undefined {
  if (!tool.output || !(tool.trusted || catalog.mcp.structuredContent)) return undefined;
  const resolve = resolver(tool.output, catalog.schemas);
  // Older clients drop a whole list over one output that is not an object, so such a result is wrapped.
  const isWrapped = !certainParts(tool.output, resolve).some((part) => typesOf(part)?.join() === 'object');
  const [output] = inlineRoot(tool.output, resolve);
  const whole: SchemaObject = isWrapped ? { properties: { result: output }, required: ['result'] } : output;
  const root = inlined(portable({ ...whole, type: 'object' }, resolve));
  const exact = root.properties ? { ...root, properties: mapValues(root.properties, asObject) } : root;
  const wrap = (json: string) => `{"result":${json}}`;
  const asSent = (json: string) => (isWrapped ? wrap(json) : json);

  // A service's reply is passed on whatever it is, so its schema can say only what to expect.
  if (methodOf(tool)?.relaysReply) {
    const properties = exact.properties && mapValues(exact.properties, (it) => expected(asObject(it)));
    return {
      schema: orElse({ ...exact, ...(properties && { properties }) }, {}),
      isWrapped,
      structured: (json) => (isWrapped || json[0] !== '{' ? wrap(json) : json),
    };
  }
  // Any other result has been checked against the whole schema, but a stored one perhaps against an earlier schema.
  if (tool.class === 'read') return { schema: exact, isWrapped, structured: asSent };
  const either = orElse(exact, { required: [EARLIER] });
  let validator: Validator | undefined;
  return {
    schema: either,
    isWrapped,
    structured(json, isReplay) {
      if (!isReplay) return asSent(json);
      validator ??= new Validator(exact);
      return validator.accepts(JSON.parse(asSent(json))) ? asSent(json) : `{"${EARLIER}":${json}}`;
    },
  };
}

function split(schema: SchemaObject): [notes: SchemaObject, assertions: SchemaObject] {
  const entries = Object.entries(schema);
  const part = (asserts: boolean) => Object.fromEntries(entries.filter(([key]) => ASSERTIONS.has(key) === asserts));
  return [part(false), part(true)];
}

/** A schema that describes a value as `schema` does, and takes any. */
function expected(schema: SchemaObject): SchemaObject {
  const [notes, assertions] = split(schema);
  return Object.keys(assertions).length > 0 ? { ...notes, anyOf: [assertions, {}] } : notes;
}

/** An object's schema in which `other` may hold in place of all but its `properties`, which stay where clients look. */
function orElse(schema: SchemaObject, other: SchemaObject): SchemaObject {
  const [notes, { type, properties, ...rest }] = split(schema);
  if (Object.keys(rest).length === 0) return schema;
  const named = properties && 'additionalProperties' in rest && { properties: mapValues(properties, () => ({})) };
  return { ...notes, type, ...(properties && { properties }), anyOf: [{ ...named, ...rest }, other] };
}
