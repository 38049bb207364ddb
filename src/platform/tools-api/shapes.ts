// The bodies that the Tools API takes. What it shares with YAML comes from the format's own schemas.
import projectFormat from '../../catalog/format/project.json' with { type: 'json' };
import toolFormat from '../../catalog/format/tool.json' with { type: 'json' };
import { text } from '../../exports/openapi-parts.js';
import type { Schema, SchemaObject } from '../../schema/schema.js';
import { EXECUTION_METHODS } from './tenants/records.js';

export const TOOL_TYPES = ['function', 'api', 'query', 'mutation', 'action'];
export const TOOL_STATUSES = ['active', 'draft', 'inactive', 'deprecated'];

const closed = (properties: Record<string, Schema>, ...required: string[]): SchemaObject => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
const name = { type: 'string', pattern: '\\S', maxLength: 100 } as const;
const secret = { type: 'string', minLength: 1, maxLength: 16_384 } as const;
/** One that is sent as it is, in a header. */
const token = { ...secret, pattern: '^[ -~]*$' } as const;
const address = { ...projectFormat.$defs.address.anyOf[0], format: 'url', maxLength: 2000 } as SchemaObject;
const ofApi = projectFormat.properties.apis.additionalProperties.properties;
const { in: keyPlace, name: keyName } = ofApi.auth.anyOf[2]?.properties ?? {};

/** The `config` of each type of `authConfig`. */
const AUTH_CONFIGS: Record<string, SchemaObject> = {
  bearer: closed({ token }, 'token'),
  basic: closed({ username: text, password: secret }, 'username', 'password'),
  apiKey: closed({ in: keyPlace as Schema, name: keyName as Schema, key: token }, 'name', 'key'),
  oauth2: closed(
    { tokenUrl: address, clientId: text, clientSecret: secret, scopes: { type: 'array', items: text }, audience: text },
    'tokenUrl',
    'clientId',
    'clientSecret',
  ),
};

const authConfig: SchemaObject = {
  ...closed({ type: { enum: [...Object.keys(AUTH_CONFIGS), 'none'] }, config: { type: 'object' } }, 'type'),
  description: 'Only its type is ever returned. Sent without config, the stored credentials stay.',
  allOf: Object.entries(AUTH_CONFIGS).map(([type, config]) => ({
    if: { properties: { type: { const: type } }, required: ['type'] },
    then: { properties: { config } },
  })),
};

const ofTool = toolFormat.properties as object as Record<string, SchemaObject>;

/** `detail` gives the schema of a field that the definition checks go into, by its name in YAML. */
export function toolShape(detail: (key: string) => Schema): SchemaObject {
  return closed(
    {
      name: ofTool.name as Schema,
      description: ofTool.description as Schema,
      type: { enum: TOOL_TYPES },
      status: { enum: TOOL_STATUSES },
      parameters: ofTool.input as Schema,
      output: ofTool.output as Schema,
      executionMethod: { enum: Object.keys(EXECUTION_METHODS) },
      ...Object.fromEntries(Object.values(EXECUTION_METHODS).map(([key, field]) => [field, detail(key)])),
      apiId: text,
      authConfig,
      configuration: closed({
        timeout: { type: 'integer', minimum: 1, maximum: 300_000, description: 'In milliseconds.' },
      }),
      class: ofTool.class as Schema,
      scopes: detail('scopes'),
      toolsets: detail('toolsets'),
    },
    'name',
    'description',
  );
}

export const SHAPES = {
  tool: toolShape(() => true),
  api: closed(
    {
      name,
      type: { enum: ['openapi', 'graphql', 'soap', 'grpc'] },
      baseUrl: address,
      authConfig,
      protoDefinition: ofApi.protoDefinition as Schema,
    },
    'name',
    'type',
    'baseUrl',
  ),
  provider: closed(
    {
      name,
      baseUrl: address,
      apiKey: token,
      model: { type: 'string', minLength: 1, maxLength: 200 },
      maxTokensParameter: { enum: ['max_tokens', 'max_completion_tokens'] },
      responseFormat: { enum: ['json_schema', 'json_object', 'text'] },
    },
    'name',
    'baseUrl',
  ),
  execution: closed({ parameters: { type: 'object' } }),
  import: closed({
    schemaContent: { type: ['string', 'object'] },
    schemaUrl: { type: 'string', pattern: '^https?://', format: 'url' },
    generateTools: { type: 'boolean', default: true },
    writes: {
      type: 'boolean',
      default: false,
      description: 'Gives operations that change things the class write, and not none.',
    },
  }),
};
