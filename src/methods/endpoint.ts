import type { SchemaObject } from '../schema/schema.js';

/** The format of an address that stands alone or is added to the API's. `needsEndpoint` checks it. */
export const ENDPOINT: SchemaObject = {
  description: 'A whole URL or { env: NAME }; with "api", leave it out or give a path below the API.',
  anyOf: [{ type: 'string' }, { $ref: '#/$defs/env' }],
};
