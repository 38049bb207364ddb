// As of January 2027, from Google's documentation of `parametersJsonSchema`. Not tried against the live API.

import type { Rules } from '../rules/rules.js';
import type { Provider } from './provider.js';

const RULES: Rules = {
  keywords: [
    ...['$defs', '$ref', 'type', 'format', 'title', 'description', 'enum', 'items', 'prefixItems', 'minItems'],
    ...['maxItems', 'minimum', 'maximum', 'anyOf', 'properties', 'additionalProperties', 'required'],
  ],
  key: /^[A-Za-z_][A-Za-z0-9_]{0,63}$/,
  noBooleanSchemas: true,
  primitiveEnums: true,
  bareRefs: true,
  refusedCycles: 'required',
  mostTools: 512,
};

export const gemini = {
  title: 'Gemini',
  rules: RULES,
  formats: {
    gemini: {
      write: ({ name, description, schema }) => ({ name, description, parametersJsonSchema: schema }),
      paths: { name: ['name'], schema: ['parametersJsonSchema'] },
    },
  },
} satisfies Provider;
