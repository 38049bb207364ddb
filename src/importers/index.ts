import type { Importer } from './imported.js';

/** Each is loaded, with the library that it stands on, when it is needed. */
export const IMPORTERS = {
  openapi: () => import('./openapi/index.js'),
  graphql: () => import('./graphql/index.js'),
  wsdl: () => import('./wsdl/index.js'),
  proto: () => import('./proto/index.js'),
  mcp: () => import('./mcp/index.js'),
} satisfies Record<string, () => Promise<{ importer: Importer }>>;
