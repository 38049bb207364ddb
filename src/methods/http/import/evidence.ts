import { isObject, type JsonObject, mapValues, valueAt } from '../../../base/json.js';
import type { Evidence } from '../../../importers/evidence.js';
import { attempt, type Documents } from './documents.js';

/** An operation as its description has it. */
export interface Written {
  path: string;
  /** The path's item, with its other methods. */
  item: JsonObject;
  /** In lower case. */
  method: string;
  operation: JsonObject;
}

const MAX_EXAMPLE_DEPTH = 8;

export function evidenceOf(written: Written, documents: Documents): Evidence {
  const { path, item, method, operation } = written;
  const claim = operation['x-openai-isConsequential'];
  return {
    method,
    path,
    api: String(valueAt(documents.root, ['info', 'title']) ?? ''),
    // Those of the whole API say nothing of one operation.
    scopes: [operation.security]
      .flat()
      .filter(isObject)
      .flatMap((it) => Object.values(it).flat().map(String)),
    isAlsoPosted: method !== 'post' && isAlsoPosted(written),
    isBesideGet: method === 'post' && isObject(item.get) && !isAlsoPosted({ ...written, operation: item.get }),
    answersCreated: valueAt(operation, ['responses', '201']) !== undefined,
    reply: {
      schema: { allOf: repliesOf(operation, documents) },
      resolve: (ref) => attempt(() => documents.target(ref), {}),
    },
    hints: claim === true ? { readOnly: false } : undefined,
  };
}

/** Most paths have a GET and a POST that do different things. These two are told in the same words. */
function isAlsoPosted({ path, item: { post }, operation }: Written): boolean {
  if (!isObject(post)) return false;
  const told = ({ summary, description }: JsonObject) => `${summary ?? ''}${description ?? ''}`;
  const named = ({ operationId }: JsonObject) => /^(.+)Using(?:GET|POST)/.exec(String(operationId))?.[1];
  return /[?#].*=/.test(path) || [told, named].some((of) => of(post) && of(post) === of(operation));
}

/** The schema of each successful reply, in any media type, or else the shape of its examples. */
function repliesOf({ responses }: JsonObject, documents: Documents): unknown[] {
  const follow = (value: unknown) => attempt(() => documents.follow(value), {});
  const valuesOf = (value: unknown) => Object.values(isObject(value) ? value : {});
  const all = isObject(responses) ? responses : {};
  const successes = Object.keys(all).filter((status) => status.startsWith('2'));
  return (successes.length > 0 ? successes : ['default']).flatMap((status) => {
    const response = follow(all[status]);
    // Swagger has the schema and the examples in the response itself.
    return [response, ...valuesOf(response.content).filter(isObject)].flatMap(({ schema, example, examples }) => {
      if (isObject(schema) && ['$ref', 'properties', 'items', 'allOf'].some((key) => key in schema)) return [schema];
      const shown = [example, valueAt(schema, ['example']), ...valuesOf(examples).map((it) => follow(it).value ?? it)];
      return [schema, ...shown.map((it) => shapeOf(it, MAX_EXAMPLE_DEPTH))];
    });
  });
}

function shapeOf(example: unknown, depth: number): JsonObject {
  if (depth === 0 || example === undefined || example === null) return {};
  if (Array.isArray(example)) return { type: 'array', items: shapeOf(example[0], depth - 1) };
  if (isObject(example)) return { properties: mapValues(example, (it) => shapeOf(it, depth - 1)) };
  return { type: typeof example };
}
