import type { Parameter } from '../../catalog/config.js';
import type { SchemaObject } from '../../schema/schema.js';

export interface HttpConfig {
  method: 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE' | 'OPTIONS' | 'QUERY';
  path: string;
  pathParams?: Record<string, Parameter>;
  queryParams?: Record<string, Parameter>;
  headers?: Record<string, Parameter>;
  cookies?: Record<string, Parameter>;
  bodyTemplate?: unknown;
  bodyEncoding?: 'json' | 'form-urlencoded' | 'multipart' | 'raw';
  omitEmptyBody?: boolean;
  /** Headers of the reply that belong to the result. */
  responseHeaders?: string[];
}

export const format: SchemaObject = {
  description: 'Runs the tool as an HTTP request.',
  type: 'object',
  required: ['method', 'path'],
  additionalProperties: false,
  properties: {
    method: {
      enum: ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS', 'QUERY'],
      description: 'The HTTP method, in capitals.',
    },
    path: { type: 'string', description: 'A URL, or a path below the API, with {name} for an argument.' },
    pathParams: {
      description: "How the path's placeholders are written, where that is not the simple style.",
      type: 'object',
      additionalProperties: { $ref: '#/$defs/parameter' },
    },
    queryParams: {
      description: 'Each parameter of the query, with its template.',
      type: 'object',
      additionalProperties: { $ref: '#/$defs/parameter' },
    },
    headers: {
      description: 'Each header, with its template.',
      type: 'object',
      additionalProperties: { $ref: '#/$defs/parameter' },
    },
    cookies: {
      description: 'Each cookie, with its template.',
      type: 'object',
      additionalProperties: { $ref: '#/$defs/parameter' },
    },
    bodyTemplate: { description: 'The body, with {name} for an argument.' },
    bodyEncoding: {
      enum: ['json', 'form-urlencoded', 'multipart', 'raw'],
      description: 'How the body is written; json by default.',
    },
    responseHeaders: {
      $ref: '#/$defs/names',
      description: 'Headers of the reply, such as Link, that belong to the result.',
    },
    omitEmptyBody: { type: 'boolean', description: 'With true, a body in which no field was given is not sent.' },
    responseMapping: { $ref: '#/$defs/responseMapping' },
  },
};
