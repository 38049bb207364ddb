import type { SchemaObject, Schemas } from '../../schema/schema.js';

export type SdkArgument =
  | { type: 'literal'; value: unknown }
  | { type: 'parameter' | 'credential'; key: string }
  | { type: 'object'; properties: Record<string, SdkArgument> }
  | { type: 'array'; items: SdkArgument[] };

export interface SdkConfig {
  packageName: string;
  imports?: { name: string; isDefault?: boolean }[];
  construct?: { className: string; args?: SdkArgument[] };
  call: { methodPath: string; args?: SdkArgument[] };
}

export const format: SchemaObject = {
  description: 'Runs the tool as a call into an npm package.',
  type: 'object',
  required: ['packageName', 'call'],
  additionalProperties: false,
  properties: {
    packageName: { type: 'string', description: 'An installed package, of those under sdk.packages in toolc.yaml.' },
    imports: {
      description: 'What is imported from it.',
      type: 'array',
      items: {
        type: 'object',
        required: ['name'],
        additionalProperties: false,
        properties: {
          name: { type: 'string', description: 'The name of an export.' },
          isDefault: { type: 'boolean', description: 'With true, the name stands for the default export.' },
        },
      },
    },
    construct: {
      description: 'An instance to call the method on.',
      type: 'object',
      required: ['className'],
      additionalProperties: false,
      properties: {
        className: { type: 'string', description: 'The import to construct.' },
        args: { description: 'The arguments, in order.', type: 'array', items: { $ref: '#/$defs/sdkArgument' } },
      },
    },
    call: {
      description: 'The call to make.',
      type: 'object',
      required: ['methodPath'],
      additionalProperties: false,
      properties: {
        methodPath: { type: 'string', description: 'The function to call, such as customers.create.' },
        args: { description: 'The arguments, in order.', type: 'array', items: { $ref: '#/$defs/sdkArgument' } },
      },
    },
    responseMapping: { $ref: '#/$defs/responseMapping' },
  },
};

export const definitions: Schemas = {
  sdkArgument: {
    description: 'An argument has a type: literal, parameter, credential, object or array.',
    anyOf: [
      {
        type: 'object',
        required: ['type', 'value'],
        additionalProperties: false,
        properties: { type: { const: 'literal' }, value: {} },
      },
      {
        type: 'object',
        required: ['type', 'key'],
        additionalProperties: false,
        properties: { type: { const: 'parameter' }, key: { type: 'string' } },
      },
      {
        type: 'object',
        required: ['type', 'key'],
        additionalProperties: false,
        properties: { type: { const: 'credential' }, key: { type: 'string' } },
      },
      {
        type: 'object',
        required: ['type', 'properties'],
        additionalProperties: false,
        properties: {
          type: { const: 'object' },
          properties: { type: 'object', additionalProperties: { $ref: '#/$defs/sdkArgument' } },
        },
      },
      {
        type: 'object',
        required: ['type', 'items'],
        additionalProperties: false,
        properties: { type: { const: 'array' }, items: { type: 'array', items: { $ref: '#/$defs/sdkArgument' } } },
      },
    ],
  },
};

export const settingsFormat: SchemaObject = {
  description: 'What sdk tools may call.',
  type: 'object',
  required: ['packages'],
  additionalProperties: false,
  properties: {
    packages: {
      description: 'A list of installed packages.',
      type: 'array',
      items: {
        description: "A package's name, or { name, shared }.",
        anyOf: [
          { type: 'string' },
          {
            type: 'object',
            required: ['name'],
            additionalProperties: false,
            properties: {
              name: { type: 'string' },
              shared: {
                type: 'boolean',
                description: 'With true, tools made through the Tools API may call any of its functions.',
              },
            },
          },
        ],
      },
    },
  },
};
