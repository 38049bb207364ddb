// As of January 2027, from Anthropic's documentation and SDK. Not tried against the live API.

import type { Rules } from '../rules/rules.js';
import type { Provider } from './provider.js';

const RULES: Rules = {
  refusedAtRoot: ['oneOf', 'anyOf', 'allOf'],
  key: /^[a-zA-Z0-9_.-]{1,64}$/,
};

const STRICT_RULES: Rules = {
  ...RULES,
  strict: true,
  keywords: [
    ...['type', 'description', 'title', 'properties', 'required', 'additionalProperties', 'items', 'enum', 'const'],
    ...['anyOf', '$defs', '$ref', 'default', 'pattern', 'format', 'minItems'],
  ],
  formats: ['date-time', 'time', 'date', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uuid', 'uri'],
  arraysNeedItems: true,
  noBooleanSchemas: true,
  // "Large ranges" are refused, and no number is given.
  patterns: { largestCount: 256 },
  primitiveEnums: true,
  largestMinItems: 1,
  bareUnions: true,
  refusedCycles: 'all',
  budget: { tools: 20, optionals: 24, unions: 16 },
};

export const anthropic = {
  title: 'Anthropic',
  rules: RULES,
  strictRules: STRICT_RULES,
  takesMcpSchemas: true,
  formats: {
    anthropic: {
      write: ({ name, description, schema, isStrict, isDeferred, examples }) => ({
        name,
        description,
        input_schema: schema,
        strict: isStrict || undefined,
        defer_loading: isDeferred || undefined,
        input_examples: examples?.length ? examples : undefined,
      }),
      paths: { name: ['name'], schema: ['input_schema'], strict: ['strict'] },
      // Its other search takes regular expressions, for which a model must guess how the tools are worded.
      deferred: { searchTool: { type: 'tool_search_tool_bm25_20251119', name: 'tool_search_tool_bm25' } },
    },
  },
} satisfies Provider;
