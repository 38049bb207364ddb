import type { SchemaObject } from '../../schema/schema.js';

export interface McpConfig {
  tool: string;
}

export const format: SchemaObject = {
  description: 'Runs the tool as a tool of the MCP server that "api" names.',
  type: 'object',
  required: ['tool'],
  additionalProperties: false,
  properties: {
    tool: { type: 'string', minLength: 1, description: "The tool's name on that server." },
    responseMapping: { $ref: '#/$defs/responseMapping' },
  },
};
