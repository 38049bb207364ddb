import { inSlices, type Steps } from '../base/steps.js';
import type { Catalog, Tool } from '../catalog/model.js';
import type { Implementation, ServedTool } from '../runtime/served-tool.js';

/** The tools that each organization has: the project's, and any that it has stored. */
export interface Tenants {
  of(org: string): Tenant;
}

export interface Tenant {
  snapshot(): Promise<TenantTools>;
  /** Runs long work on a snapshot's catalog, and lets other requests in between its steps. */
  inSlices<T>(catalogId: number, steps: Steps<T>): Promise<T>;
  /** Makes a list in its turn among the organization's others. */
  listing<T>(make: () => T | PromiseLike<T>): Promise<T>;
}

/** An organization's tools at one moment. */
export interface TenantTools {
  /** The project's catalog, with the stored tools in it. */
  readonly catalog: Catalog;
  /** Is the same for two snapshots only if their catalogs are. */
  readonly catalogId: number;
  /** The stored tool of that name. */
  named(name: string): ServedTool | undefined;
}

/** Of every snapshot that adds nothing to the project's catalog. */
export const PROJECT_CATALOG_ID = 0;

/** Gives what runs in place of a stored tool's execution method. */
export type MockFactory = (tool: Tool) => Implementation;

/** Where no extension stores tools, every organization has the project's alone. */
export function projectOnly(catalog: Catalog): Tenants {
  const tenant: Tenant = {
    snapshot: async () => ({ catalog, catalogId: PROJECT_CATALOG_ID, named: () => undefined }),
    inSlices: (_, steps) => inSlices(steps),
    listing: async (make) => make(),
  };
  return { of: () => tenant };
}
