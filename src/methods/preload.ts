import type { Catalog } from '../catalog/model.js';
import { methodOf } from './registry.js';

/**
 * Loads the code of the methods that a catalog's tools run by, and the HTTP client. A call that had to wait for that
 * would hold up all others. What cannot be loaded is left for its calls to report.
 */
export async function preloadMethods({ tools }: Catalog): Promise<void> {
  const used = new Set(tools.flatMap((tool) => (tool.handler === undefined && methodOf(tool)) || []));
  if (used.size > 0) await Promise.allSettled([import('./executors.js'), ...[...used].map((method) => method.run())]);
}
