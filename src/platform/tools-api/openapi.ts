import { type JsonObject, mapValues } from '../../base/json.js';
import { json, query, record, text } from '../../exports/openapi-parts.js';
import { parametersOf } from '../../exports/routes.js';
import { FORMATS } from '../../methods/format.js';
import { type Grant, refuseLimits, refuseScopes } from '../../runtime/gate.js';
import { LOCAL, mapRefs } from '../../schema/references.js';
import type { Schema, SchemaObject } from '../../schema/schema.js';
import { ERROR_NAMES, OPERATIONS, type Operation } from './operations.js';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from './request.js';
import { SHAPES, toolShape } from './shapes.js';

const COMPONENT = '#/components/schemas/toolc.';
const ref = (name: string): SchemaObject => ({ $ref: COMPONENT + name });
const integer = { type: 'integer' } as const;
const listOf = (items: Schema): SchemaObject => ({ type: 'array', items });
const fromFormat = (schema: unknown): Schema =>
  mapRefs(schema as Schema, (it) => it.replace(LOCAL, `${COMPONENT}format.`));

const INPUTS = {
  Tool: toolShape((key) => fromFormat(FORMATS.tool.properties[key])),
  Api: SHAPES.api,
  Provider: SHAPES.provider,
};
type Noun = keyof typeof INPUTS;

const orNull = (schema: Schema): Schema => ({ anyOf: [schema, { type: 'null' }] });
const KEPT = { id: { type: 'string', format: 'uuid' }, version: integer, createdAt: text, updatedAt: text } as const;

const SCHEMAS: Record<string, Schema> = {
  ToolsApiError: record({ success: { const: false }, message: text, error: text, statusCode: integer }),
  ...Object.fromEntries(
    Object.entries(FORMATS.tool.$defs).map(([name, schema]) => [`format.${name}`, fromFormat(schema)]),
  ),
  ...Object.fromEntries(
    Object.entries(INPUTS).flatMap(([noun, input]) => {
      const { apiKey, ...shown } = input.properties ?? {};
      return [
        [`New${noun}`, input],
        [
          noun,
          {
            type: 'object',
            properties: { ...mapValues(shown, orNull), ...KEPT },
            required: [...Object.keys(KEPT), 'name'],
          },
        ],
        [`${noun}Changes`, { type: 'object', description: `Any fields of New${noun}. With null, one is removed.` }],
      ];
    }),
  ),
};

const PAGING = [
  query('page', 'From 1'),
  query('limit', `${DEFAULT_PAGE_SIZE} by default, and at most ${MAX_PAGE_SIZE}`),
];
const FILTERS = [
  query('search', 'Text in the name or description'),
  ...['type', 'status', 'apiId'].map((name) => query(name, 'Only those with this')),
];

function describe(id: Operation['id']): { body?: Schema; data: Schema; parameters?: object[] } {
  const [, verb, noun] = /^([a-z]+)(\w+?)s?$/.exec(id) as string[] as [string, string, Noun];
  switch (verb) {
    case 'list':
      return {
        parameters: noun === 'Tool' ? [...FILTERS, ...PAGING] : PAGING,
        data: record({
          [`${noun.toLowerCase()}s`]: listOf(ref(noun)),
          total: integer,
          page: integer,
          limit: integer,
          totalPages: integer,
        }),
      };
    case 'create':
      return { body: ref(`New${noun}`), data: ref(noun) };
    case 'update':
      return { body: ref(`${noun}Changes`), data: ref(noun) };
    case 'delete':
      return {
        parameters: noun === 'Tool' ? [] : [query('force', 'With true, the tools that use it are deleted too')],
        data: record({ id: text }),
      };
    case 'execute':
      return {
        parameters: [{ $ref: '#/components/parameters/IdempotencyKey' }],
        body: SHAPES.execution,
        data: record({ result: {}, duration: integer, status: { const: 'success' } }),
      };
    case 'import':
      return {
        body: SHAPES.import,
        data: record({
          operations: listOf(
            record({ id: text, name: text, class: text, reason: text, doubts: listOf(text), notes: listOf(text) }),
          ),
          tools: listOf(ref('Tool')),
          skipped: listOf(record({ id: text, reason: text })),
          vanished: listOf(text),
          notes: listOf(text),
        }),
      };
    default:
      return { data: ref(noun) };
  }
}

function operationOf({ id, path, scopes, status }: Operation): JsonObject {
  const { body, data, parameters = [] } = describe(id);
  const inPath = parametersOf(path).map((name) => ({ name, in: 'path', required: true, schema: text }));
  return {
    operationId: id,
    tags: ['Tools API'],
    security: [{ bearer: scopes }],
    parameters: [...inPath, ...parameters],
    requestBody: body && { content: json(body) },
    responses: {
      [status]: { description: 'Done', content: json(record({ success: { const: true }, data })) },
      default: {
        description: `${Object.values(ERROR_NAMES).join(', ')}, or the reason why an execution failed`,
        content: json(ref('ToolsApiError')),
      },
    },
  };
}

/** Adds the Tools API's routes to a document, as far as the grant reaches them. */
export function addToolsApi(document: JsonObject, grant: Grant): void {
  if (refuseLimits(grant) || !grant.scopes.some((scope) => /^TOOLS_(READ|WRITE|EXECUTE)$/.test(scope))) return;
  const paths = document.paths as Record<string, object>;
  for (const operation of OPERATIONS) {
    const { method, path, scopes } = operation;
    if (!refuseScopes(grant, [...scopes]))
      paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(operation) };
  }
  const { schemas } = document.components as { schemas: JsonObject };
  for (const [name, schema] of Object.entries(SCHEMAS)) schemas[`toolc.${name}`] = schema;
}
