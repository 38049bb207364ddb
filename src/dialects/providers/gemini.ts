// As of January 2027, from Google's documentation of `parametersJsonSchema`. Not tried against the live API.
import type { Rules } from './rules.js';

export const GEMINI: Rules = {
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
