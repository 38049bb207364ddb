import type { Importer } from './imported.js';

/** Each is loaded, with the library that it stands on, when it is needed. */
export const IMPORTERS = {
  openapi: () => import('../methods/http/import/index.js'),
  graphql: () => import('../methods/graphql/import/index.js'),
  wsdl: () => import('../methods/soap/import/index.js'),
  proto: () => import('../methods/grpc/import/index.js'),
  mcp: () => import('./mcp/index.js'),
} satisfies Record<string, () => Promise<{ importer: Importer }>>;
