// As of January 2027, from OpenAI's documentation and SDK. Not tried against the live API.

import { claimName, shorten } from '../../base/words.js';
import type { Rules } from '../rules/rules.js';
import type { Provider, WrittenTool } from './provider.js';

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

/** The API's reference states neither these nor the limits below. OpenAI's own client, Codex, holds tools to them. */
const RESERVED_NAMESPACES = [
  ...['api_tool', 'browser', 'collaboration', 'computer', 'container', 'file_search', 'functions', 'image_gen'],
  ...['multi_tool_use', 'python', 'python_user_visible', 'submodel_delegator', 'terminal', 'tool_search', 'web'],
];
/** A name may have 64 characters, and some are kept for telling it from another. */
const NAMESPACE = { name: 52, description: 1024 };

/** A namespace for each toolset, where its first tool stood. */
function inNamespaces(tools: readonly WrittenTool[]): object[] {
  // A deferred tool outside any namespace is given one of its own name.
  const taken = new Set([...RESERVED_NAMESPACES, ...tools.map(({ name }) => name)]);
  const members = new Map<string, object[]>();
  return tools.flatMap(({ name, item, toolset = RESERVED_NAMESPACES.includes(name) ? { name } : undefined }) => {
    if (!toolset) return [item];
    if (members.get(toolset.name)?.push(item)) return [];
    const wanted = toolset.name.replace(/[^\w-]/g, '_').slice(0, NAMESPACE.name);
    const namespace = {
      type: 'namespace',
      name: claimName(taken.has(wanted) ? `${wanted}_tools` : wanted, taken, '_'),
      description: shorten(toolset.description?.trim() || `The ${toolset.name} tools.`, NAMESPACE.description),
      tools: [item],
    };
    members.set(toolset.name, namespace.tools);
    return [namespace];
  });
}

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
      write: ({ name, description, schema, isStrict, isDeferred }) => ({
        type: 'function',
        name,
        description,
        parameters: schema,
        strict: isStrict,
        defer_loading: isDeferred || undefined,
      }),
      paths: { name: ['name'], schema: ['parameters'], strict: ['strict'] },
      deferred: { searchTool: { type: 'tool_search' }, group: inNamespaces },
    },
  },
} satisfies Provider;
