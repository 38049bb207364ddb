import { Failure } from '../../base/failures.js';
import type { JsonObject } from '../../base/json.js';
import { count, listOf } from '../../base/words.js';
import type { Auth } from '../../catalog/config.js';
import { change, mustFind, nextVersion } from './change.js';
import { applyPatch, authConfigOf, authOf, presentRecord, refuseLarger } from './fields.js';
import { MAX_PROTO_KB } from './limits.js';
import { bodyOf, byName, pageOf, type Request, validated } from './request.js';
import { SHAPES } from './shapes.js';
import { referenceOf } from './tenants/connection.js';
import { type ApiRecord, type ProviderRecord, recordsOf } from './tenants/records.js';

type Connected = ApiRecord | ProviderRecord;
type Operation = (request: Request) => Promise<object>;

function present(record: Connected): JsonObject {
  if (record.kind === 'provider')
    return presentRecord(record, { ...record.fields, hasApiKey: record.auth !== undefined });
  const { protoDefinition, ...fields } = record.fields;
  return presentRecord(record, { ...fields, authConfig: authConfigOf(record) });
}

/** A provider's key is kept as the bearer token that it is sent as. */
function credentialsIn({ authConfig, apiKey }: JsonObject, before: Connected | undefined): Auth | null | undefined {
  return typeof apiKey === 'string'
    ? { type: 'bearer', token: apiKey }
    : authOf(apiKey === null ? null : authConfig, before);
}

/** Connected APIs and providers are managed alike. */
export function operationsOn(
  kind: Connected['kind'],
): Record<'list' | 'get' | 'create' | 'update' | 'remove', Operation> {
  const recordsFor = async ({ context, caller }: Request) => (await context.tenants.of(caller.org).fresh()).records;

  async function save(request: Request, id: string | undefined): Promise<object> {
    const sent = await bodyOf(request);
    const { record } = await change(request, sent, async (draft) => {
      const before = id === undefined ? undefined : mustFind(draft.records, kind, id);
      const { authConfig, apiKey, ...fields } = validated<JsonObject>(
        SHAPES[kind],
        applyPatch(before?.fields ?? {}, sent),
      );
      refuseLarger('protoDefinition', fields.protoDefinition, MAX_PROTO_KB);
      const saved = nextVersion(kind, fields as object as Connected['fields'], before);
      await draft.put(saved, credentialsIn(sent, before));
      return saved;
    });
    return present(record as Connected);
  }

  async function remove(request: Request): Promise<object> {
    const { id, exchange } = request;
    await change(request, {}, async ({ records }) => {
      const record = mustFind(records, kind, id);
      const users = recordsOf(records, 'tool').filter((tool) => referenceOf(tool.fields) === id);
      if (users.length > 0 && new URLSearchParams(exchange.query).get('force') !== 'true') {
        const names = listOf(
          users.map((tool) => tool.fields.name),
          'and',
          5,
        );
        throw new Failure(
          'conflict',
          `It is used by ${count(users.length, 'tool')}: ${names}. With ?force=true, those are deleted too.`,
        );
      }
      for (const it of [record, ...users]) records.delete(it.id);
      return record;
    });
    return { id };
  }

  return {
    list: async (request) =>
      pageOf(request, `${kind}s`, recordsOf(await recordsFor(request), kind).sort(byName), present),
    get: async (request) => present(mustFind(await recordsFor(request), kind, request.id)),
    create: (request) => save(request, undefined),
    update: (request) => save(request, request.id),
    remove,
  };
}
