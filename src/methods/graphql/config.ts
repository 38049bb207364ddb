import type { Parameter, Setting } from '../../catalog/config.js';
import type { SchemaObject } from '../../schema/schema.js';
import { ENDPOINT } from '../endpoint.js';

export interface GraphqlConfig {
  endpoint?: Setting;
  query: string;
  variables?: Record<string, unknown>;
  headers?: Record<string, Parameter>;
}

export const format: SchemaObject = {
  description: 'Runs the tool as a GraphQL operation.',
  type: 'object',
  required: ['query'],
  additionalProperties: false,
  properties: {
    endpoint: ENDPOINT,
    query: { type: 'string', description: 'One query or mutation.' },
    variables: {
      type: 'object',
      description: 'Each variable, with its template. By default the arguments are the variables.',
    },
    headers: {
      description: 'Each header, with its template.',
      type: 'object',
      additionalProperties: { $ref: '#/$defs/parameter' },
    },
    responseMapping: { $ref: '#/$defs/responseMapping' },
  },
};
