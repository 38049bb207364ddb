import type { ProtoDefinition, Setting } from '../../catalog/config.js';
import type { SchemaObject } from '../../schema/schema.js';
import { ENDPOINT } from '../endpoint.js';

export interface GrpcConfig {
  endpoint?: Setting;
  serviceName: string;
  methodName: string;
  protoDefinition?: ProtoDefinition;
  requestMapping?: unknown;
}

export const format: SchemaObject = {
  description: 'Runs the tool as a gRPC call.',
  type: 'object',
  required: ['serviceName', 'methodName'],
  additionalProperties: false,
  properties: {
    endpoint: ENDPOINT,
    serviceName: { type: 'string', description: "The service's name." },
    methodName: { type: 'string', description: "The method's name." },
    protoDefinition: {
      description: "The text of a .proto file, or several files' texts by their names.",
      anyOf: [{ type: 'string' }, { type: 'object', additionalProperties: { type: 'string' } }],
    },
    requestMapping: {
      description: 'The request message, with {name} for an argument. By default the arguments are the message.',
    },
    responseMapping: { $ref: '#/$defs/responseMapping' },
  },
};
