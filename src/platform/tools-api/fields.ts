import { Failure } from '../../base/failures.js';
import { isObject, type JsonObject } from '../../base/json.js';
import type { Auth } from '../../catalog/config.js';
import { type AnyRecord, CONFIG_FIELDS } from './tenants/records.js';

/** What an answer has and a request cannot set. They are let by, so that an answer can be changed and sent back. */
const READ_ONLY = ['id', 'organizationId', 'version', 'createdAt', 'updatedAt', 'compiled', 'problem', 'hasApiKey'];
const MERGED: string[] = [...CONFIG_FIELDS, 'configuration'];

/** `fields` with those that were sent in their place. `null` removes one, and a method's configuration is merged alike. */
export function applyPatch(fields: object, sent: JsonObject, isNested = false): JsonObject {
  const merged: JsonObject = { ...fields, ...sent };
  const entries = Object.entries(merged).filter(
    ([key, value]) => value !== null && (isNested || !READ_ONLY.includes(key)),
  );
  return Object.fromEntries(
    entries.map(([key, value]) => {
      const isMerged = !isNested && MERGED.includes(key) && isObject(value) && Object.hasOwn(sent, key);
      return [key, isMerged ? applyPatch([(fields as JsonObject)[key]].find(isObject) ?? {}, value, true) : value];
    }),
  );
}

/** What an `authConfig` that fits its shape asks for: new credentials, `null` for none, or nothing to keep those that there are. */
export function authOf(authConfig: unknown, before: AnyRecord | undefined): Auth | null | undefined {
  if (!isObject(authConfig)) return authConfig as null | undefined;
  const { type, config } = authConfig;
  if (type === 'none') return null;
  if (config) return { ...config, type } as Auth;
  if (type === before?.auth?.outline.type) return undefined;
  throw new Failure('bad_request', 'authConfig.config is required.');
}

export function refuseLarger(field: string, value: unknown, kilobytes: number): void {
  if (Buffer.byteLength(JSON.stringify(value ?? null)) > kilobytes * 1024)
    throw new Failure('bad_request', `${field} is larger than ${kilobytes} KB.`);
}

/** What every record's answer has, around its own fields. */
export function presentRecord(
  { id, version, createdAt, updatedAt }: Omit<AnyRecord, 'kind' | 'fields'>,
  fields: object,
): JsonObject {
  return { id, ...fields, version, createdAt, updatedAt };
}

export function authConfigOf({ auth }: Pick<AnyRecord, 'auth'>): object | null {
  return auth ? { type: auth.outline.type } : null;
}
