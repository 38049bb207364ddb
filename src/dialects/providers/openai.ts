// As of January 2027, from OpenAI's documentation and SDK. Not tried against the live API.

import type { Rules } from '../rules/rules.js';
import type { Provider } from './provider.js';

const RULES: Rules = {
  refusedAtRoot: ['oneOf', 'anyOf', 'allOf', 'enum', 'const', 'not'],
  rootNeedsProperties: true,
  arraysNeedItems: true,
  noBooleanSchemas: true,
  patterns: { largestCount: 2 ** 31 - 1, wordBoundaries: true },
  mostTools: 128,
};

const STRICT_RULES: Rules = {
  ...RULES,
  strict: true,
  allRequired: true,
  keywords: [
    ...['type', 'description', 'title', 'properties', 'required', 'additionalProperties', 'items', 'enum', 'const'],
    ...['anyOf', '$defs', '$ref', 'pattern', 'format', 'multipleOf', 'minItems', 'maxItems'],
    ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'],
  ],
  formats: ['date-time', 'time', 'date', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uuid'],
  // A strict pattern is compiled to a grammar, in which a count is written out.
  patterns: { largestCount: 1000, wordBoundaries: true },
  refusedInEnums: /["\n\r]/,
  primitiveEnums: true,
  bareRefs: true,
  limits: {
    properties: 5000,
    levels: 10,
    enumValues: 1000,
    characters: 120_000,
    largeEnum: { values: 250, characters: 15_000 },
  },
};

export const openai = {
  title: 'OpenAI',
  rules: RULES,
  strictRules: STRICT_RULES,
  takesMcpSchemas: true,
  formats: {
    openai: {
      write: ({ name, description, schema, isStrict }) => ({
        type: 'function',
        function: { name, description, parameters: schema, strict: isStrict || undefined },
      }),
      paths: { name: ['function', 'name'], schema: ['function', 'parameters'], strict: ['function', 'strict'] },
      aliases: ['hermes', 'functions'],
    },
    'openai-responses': {
      // Here a tool that does not say is taken to be strict.
      write: ({ name, description, schema, isStrict }) => ({
        type: 'function',
        name,
        description,
        parameters: schema,
        strict: isStrict,
      }),
      paths: { name: ['name'], schema: ['parameters'], strict: ['strict'] },
    },
  },
} satisfies Provider;
