import type { Parameter, Setting } from '../../catalog/config.js';
import type { SchemaObject, Schemas } from '../../schema/schema.js';
import { ENDPOINT } from '../endpoint.js';

/** An element of a SOAP request, or an attribute or the text of the element that holds it. */
export interface SoapNode {
  name: string;
  namespace?: string;
  /** A `type` is one of those that the element around it may have. The key `from` names it, and it is sent as `xsi:type`. */
  as?: 'attribute' | 'text' | 'type';
  /** The key that fills it: an argument, or a key of the value that filled the element around it. */
  from?: string;
  /** Fixed text. */
  value?: string;
  /** What it holds, in order, or the name of such a list in `types`. */
  content?: SoapNode[] | string;
}

export interface SoapConfig {
  endpoint?: Setting;
  operation: string;
  version?: '1.1' | '1.2' | 1.1 | 1.2;
  namespace?: string;
  soapAction?: string;
  bodyTemplate?: string;
  body?: SoapNode[];
  types?: Record<string, SoapNode[]>;
  headers?: Record<string, Parameter>;
}

export const format: SchemaObject = {
  description: 'Runs the tool as a SOAP operation.',
  type: 'object',
  required: ['operation'],
  additionalProperties: false,
  properties: {
    endpoint: ENDPOINT,
    operation: { type: 'string', description: "The operation's name." },
    version: { enum: ['1.1', '1.2', 1.1, 1.2], description: 'The version of SOAP; 1.1 by default.' },
    namespace: { type: 'string', description: "The operation's XML namespace." },
    soapAction: { type: 'string', description: "The operation's action." },
    bodyTemplate: { type: 'string', description: "The XML inside the envelope's body, with {name} for an argument." },
    body: {
      description: "The elements inside the envelope's body, in place of a template.",
      $ref: '#/$defs/soapNodes',
    },
    types: {
      description: 'Lists of nodes that "content" refers to by name.',
      type: 'object',
      additionalProperties: { $ref: '#/$defs/soapNodes' },
    },
    headers: {
      description: 'Each HTTP header, with its template.',
      type: 'object',
      additionalProperties: { $ref: '#/$defs/parameter' },
    },
    responseMapping: { $ref: '#/$defs/responseMapping' },
  },
};

export const definitions: Schemas = {
  soapNodes: {
    type: 'array',
    items: {
      type: 'object',
      required: ['name'],
      additionalProperties: false,
      properties: {
        name: { type: 'string', description: "The element's or attribute's name, without a prefix." },
        namespace: { type: 'string', description: 'Its XML namespace; none by default.' },
        as: {
          enum: ['attribute', 'text', 'type'],
          description: 'Makes it an attribute, the text or one of the possible types of the element around it.',
        },
        from: {
          type: 'string',
          description: 'The argument that fills it, or a key of the value that filled the element around it.',
        },
        value: { type: 'string', description: 'Fixed text.' },
        content: {
          description: 'What it holds, in order, or a name under "types".',
          anyOf: [{ type: 'string' }, { $ref: '#/$defs/soapNodes' }],
        },
      },
    },
  },
};
