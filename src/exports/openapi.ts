import { STATUS_CODES } from 'node:http';
import { FAILURES } from '../base/failures.js';
import type { JsonObject } from '../base/json.js';
import { atOnce } from '../base/steps.js';
import { type Catalog, LIST_MODES, type Tool } from '../catalog/model.js';
import { withIdempotencyKey } from '../dialects/wire/idempotency-key.js';
import { LOCAL, reachableRefs, resolver, SHARED } from '../schema/references.js';
import type { Schema, SchemaObject } from '../schema/schema.js';
import { transformSchema } from '../schema/walk.js';
import { descriptionOf } from './description.js';
import { answer, COMPONENT, failures, json, query, record, text } from './openapi-parts.js';
import { TASK_PATHS, TASK_SCHEMAS, TASK_STARTED } from './openapi-tasks.js';
import { ROUTES, type RouteName } from './routes.js';

const ERROR = record({ error: text, message: text, code: text, request_id: text });
const STATUSES: number[] = [...new Set(Object.values(FAILURES).map(([status]) => status))].filter((it) => it !== 405);

/** An OpenAPI 3.1 document with an operation for each of the tools given for the agent's and the actions surface. */
export function openApiDocument(catalog: Catalog, tools: ToolsByRoute, defer?: Defer): JsonObject {
  return atOnce(openApiInSteps(catalog, tools, defer));
}

type ToolsByRoute = Record<'agent' | 'actions', readonly Tool[]>;

/** Gives what stands in the document for a path or a schema, which depends only on a tool or on a shared schema's name. */
export type Defer = (key: string, owner: Tool | string, make: () => unknown) => unknown;

const makeNow: Defer = (_key, _owner, make) => make();

/** The same, with a pause after each tool. */
export function* openApiInSteps(catalog: Catalog, tools: ToolsByRoute, defer = makeNow): Generator<void, JsonObject> {
  const schemas = new Components(catalog, defer);
  const paths: JsonObject = { ...FIXED_PATHS };
  for (const tool of tools.agent) {
    const [result, input] = [schemas.output(tool), schemas.input(tool)];
    paths[pathTo('agent', tool)] = defer(`agent ${tool.name}`, tool, () => {
      const data = record({ name: { const: tool.name }, result, result_text: text, untrusted: { type: 'boolean' } });
      return operation('agent', tool, input, data);
    });
    yield;
  }
  for (const tool of tools.actions) {
    const [input, data] = [schemas.input(tool), schemas.output(tool)];
    paths[pathTo('actions', tool)] = defer(`actions ${tool.name}`, tool, () => operation('actions', tool, input, data));
    yield;
  }
  if ([...tools.agent, ...tools.actions].some((tool) => tool.task)) {
    Object.assign(paths, TASK_PATHS);
    Object.assign(schemas.all, TASK_SCHEMAS);
  }
  return {
    openapi: '3.1.0',
    info: { title: catalog.name, version: '1' },
    security: [{ bearer: [] }],
    paths,
    components: { ...FIXED_COMPONENTS, schemas: schemas.all },
  };
}

function pathTo(route: keyof ToolsByRoute, { name }: Tool): string {
  return ROUTES[route].path.replace('{tool}', () => name);
}

function operation(route: keyof ToolsByRoute, tool: Tool, input: Schema, data: Schema): JsonObject {
  const alternatives = Array.isArray(tool.scopes) ? [tool.scopes] : tool.scopes.anyOf.map((scope) => [scope]);
  const isRead = tool.class === 'read';
  return {
    [ROUTES[route].method.toLowerCase()]: {
      operationId: `${route === 'agent' ? 'call' : 'action'}_${tool.name}`,
      summary: tool.title,
      description: descriptionOf(tool),
      tags: tool.toolsets.length > 0 ? tool.toolsets : undefined,
      deprecated: tool.deprecated ? true : undefined,
      'x-toolc-class': tool.class,
      security: alternatives.map((scopes) => ({ bearer: scopes })),
      parameters: isRead ? undefined : [{ $ref: '#/components/parameters/IdempotencyKey' }],
      requestBody: { required: (tool.input.required?.length ?? 0) > 0, content: json(input) },
      responses: {
        ...answer('The result', record({ data })),
        ...(tool.task && TASK_STARTED),
        ...failures(STATUSES.filter((it) => it !== 409 || !isRead)),
      },
    },
  };
}

/** The schemas that the document's operations need, and no others: the rest may belong to tools that are hidden. */
class Components {
  readonly all: JsonObject = {
    'toolc.Error': {
      ...ERROR,
      properties: { ...ERROR.properties, confirm_url: text, connect_url: text, limited_tool: text },
    },
  };

  constructor(
    private readonly catalog: Catalog,
    private readonly defer: Defer,
  ) {}

  input(tool: Tool): Schema {
    const resolve = resolver(tool.input, this.catalog.schemas);
    return this.#add(tool, 'input', () =>
      tool.class === 'read' ? tool.input : withIdempotencyKey(tool.input, {}, resolve),
    );
  }

  output(tool: Tool): Schema {
    const { output } = tool;
    return output ? this.#add(tool, 'output', () => output) : {};
  }

  #add(tool: Tool, side: 'input' | 'output', make: () => SchemaObject): Schema {
    const name = `${tool.name}.${side}`;
    if (!Object.hasOwn(this.all, name)) {
      const root = make();
      const { $defs, ...body } = root;
      const nameOf = (ref: string) =>
        ref.startsWith(SHARED) ? ref.slice(SHARED.length) : `${name}.${ref.slice(LOCAL.length)}`;
      const move = (schema: Schema) =>
        transformSchema(schema, ({ $schema, $anchor, ...node }) =>
          node.$ref ? { ...node, $ref: COMPONENT + nameOf(node.$ref) } : node,
        );
      const resolve = resolver(root, this.catalog.schemas);
      const unlessAdded = (ref: string) => (Object.hasOwn(this.all, nameOf(ref)) ? undefined : resolve(ref));
      this.all[name] = this.defer(`${side} ${tool.name}`, tool, () => move(body));
      for (const ref of reachableRefs(body, unlessAdded)) {
        const target = unlessAdded(ref);
        if (target === undefined) continue;
        const [key, owner] = ref.startsWith(SHARED) ? [`shared ${ref}`, nameOf(ref)] : [`${name} ${ref}`, tool];
        this.all[nameOf(ref)] = this.defer(key, owner, () => move(target));
      }
    }
    return { $ref: COMPONENT + name };
  }
}

/** Each other route's operation, or `null` for one that is left out of the document. */
const FIXED_OPERATIONS: Record<
  Exclude<RouteName, keyof ToolsByRoute>,
  { operationId: string; [member: string]: unknown } | null
> = {
  list: {
    operationId: 'list_tools',
    summary: 'List the tools that a model may call with this credential',
    parameters: [
      query('format', 'The shape of each item'),
      query('strict', 'With true, the strict dialect of the format'),
      query('toolsets', 'Toolsets to list, separated by commas'),
      query('q', 'Words to search for. The list is then the best matches, the best first'),
      {
        ...query('limit', 'With q, the most matches to give'),
        schema: { type: 'integer', minimum: 1 },
      },
      {
        ...query(
          'mode',
          "Every tool, or a few that search the rest and call them or run code. By default the project's. A call of one of those few needs the same mode in its URL",
        ),
        schema: { type: 'string', enum: [...LIST_MODES] },
      },
      query('defer', "With true, the provider's deferred form of the anthropic or openai-responses format"),
    ],
    responses: {
      ...answer('The tools', record({ data: { type: 'array', items: { type: 'object' } } })),
      ...failures([400, 401, 403, 429, 503]),
    },
  },
  me: {
    operationId: 'me',
    summary: 'Describe the credential',
    responses: {
      ...answer(
        'The credential',
        record({ organization_id: text, auth_type: text, scopes: { type: 'array', items: text } }),
      ),
      ...failures([401, 429, 503]),
    },
  },
  health: { operationId: 'health', responses: answer('The process is up', record({ status: text })) },
  readiness: {
    operationId: 'readiness',
    responses: { ...answer('The server can take calls', record({ status: text })), ...failures([503]) },
  },
  mcp: null,
  openapi: null,
  metrics: null,
};

const FIXED_PATHS = Object.fromEntries(
  Object.entries(FIXED_OPERATIONS).flatMap(([name, described]) => {
    if (!described) return [];
    const route = ROUTES[name as RouteName];
    const { operationId, ...rest } = described;
    const item =
      'isOpen' in route ? { get: { operationId, security: [], ...rest } } : { [route.method.toLowerCase()]: described };
    return [[route.path, item]];
  }),
);

const FIXED_COMPONENTS = {
  securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
  parameters: {
    IdempotencyKey: {
      name: 'Idempotency-Key',
      in: 'header',
      description: 'Makes a retry of this call safe',
      schema: { type: 'string', pattern: '^[!-~]{1,255}$' },
    },
  },
  responses: Object.fromEntries(
    STATUSES.map((status) => {
      const cases = Object.entries(FAILURES).filter(([code, [given]]) => given === status && code !== 'conflict');
      const description = [STATUS_CODES[status], ...cases.map(([code, [, when]]) => `\`${code}\`: ${when}`)].join('. ');
      return [status, { description, content: json({ $ref: `${COMPONENT}toolc.Error` }) }];
    }),
  ),
};
