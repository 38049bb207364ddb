// A file of SQL is imported into a database of toolc.yaml, as any other source is into an API.
import { type JsonObject, valueAt } from '../base/json.js';
import type { Setting } from '../catalog/config.js';
import { snakeCase } from './names.js';

export const isOfDatabase = ({ kind }: { kind: string }): boolean => kind === 'sql';

/** A database's entry in `toolc.yaml`, or the one that its first import adds. */
export function databaseOf(project: JsonObject, name: string): { url: Setting } {
  const declared = valueAt(project, ['databases', name]) as { url: Setting } | undefined;
  return declared ?? { url: { env: `${snakeCase(name).toUpperCase()}_DATABASE_URL` } };
}
