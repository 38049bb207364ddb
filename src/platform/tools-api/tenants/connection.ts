import { hash } from 'node:crypto';
import { getOwn, valueAt } from '../../../base/json.js';
import { actsAsCaller } from '../../../catalog/api.js';
import type { Api, Auth, Provider } from '../../../catalog/config.js';
import { CATALOG_VERSION, type Catalog } from '../../../catalog/model.js';
import {
  type AnyRecord,
  EXECUTION_METHODS,
  findRecord,
  type Records,
  type ToolFields,
  type ToolRecord,
} from './records.js';

/** The key of a stored tool's API in the catalog that it is checked and run in, which has no other. */
export const STORED_API_KEY = 'api';

/** The one API or provider that a stored tool uses, if any. Stored credentials appear only in outline. */
export interface Connection {
  api?: Api;
  provider?: Provider;
  /** The stored API or provider, or the project's shared one. */
  source?: object;
  isShared?: boolean;
  /** The record whose credentials are used. */
  holder?: AnyRecord;
  /** Those that the API's schema declares. */
  toolsets?: Record<string, string>;
}

const configOf = (fields: ToolFields): unknown => fields[EXECUTION_METHODS[fields.executionMethod][1]];

/** The id of the API or provider that a tool names. */
export function referenceOf(fields: ToolFields): string | undefined {
  const id = fields.executionMethod === 'llm' ? valueAt(fields.llmConfig, ['providerId']) : fields.apiId;
  return typeof id === 'string' ? id : undefined;
}

/** The address in a tool's own configuration: for http its origin, and for the others their endpoint. */
export function ownAddress(fields: ToolFields): string {
  const isHttp = fields.executionMethod === 'http';
  const written = valueAt(configOf(fields), [isHttp ? 'path' : 'endpoint']);
  const address =
    typeof written === 'string'
      ? (isHttp ? /^https?:\/\/[^/?#@{}]+(?=[/?#]|$)/i : /^https?:\/\/[^#@{}]+$/i).exec(written)
      : null;
  return address && URL.canParse(address[0]) ? address[0] : '';
}

/** Where a record's credentials would be sent. */
export function originOf(record: AnyRecord, records: Records): string {
  const { fields } = record.kind === 'tool' ? (findRecord(records, 'api', record.fields.apiId) ?? record) : record;
  const address = 'baseUrl' in fields ? fields.baseUrl : ownAddress(fields);
  return address && new URL(address).origin;
}

export function connectionOf(tool: ToolRecord, records: Records, project: Catalog): Connection {
  const { fields } = tool;
  const id = referenceOf(fields);
  if (fields.executionMethod === 'llm') {
    const own = findRecord(records, 'provider', id);
    const shared = getOwn(project.providers, id ?? '');
    if (own) return { provider: own.fields, source: own, holder: own.auth && own };
    return shared?.shared ? { provider: shared, source: shared, isShared: true } : {};
  }
  const own = findRecord(records, 'api', id);
  if (own || (id === undefined && tool.auth)) {
    const holder = tool.auth ? tool : own?.auth && own;
    const { baseUrl = ownAddress(fields), protoDefinition } = own?.fields ?? {};
    return {
      api: { baseUrl, protoDefinition, auth: holder?.auth?.outline as Auth },
      source: own,
      holder,
      toolsets: own?.toolsets,
    };
  }
  const shared = getOwn(project.apis, id ?? '');
  if (actsAsCaller(shared) || !shared?.shared) return {};
  // An argument that is filled from the environment could be sent anywhere, or returned.
  const bind = Object.entries(shared.bind ?? {}).filter(([, from]) => typeof from === 'string' || 'value' in from);
  return { api: { ...shared, bind: Object.fromEntries(bind) }, source: shared, isShared: true };
}

/** All of the project that a stored tool may know of, with its connection and no other. */
export function catalogFor({ fields }: ToolRecord, { api, provider, toolsets }: Connection, project: Catalog): Catalog {
  return {
    ...project,
    tools: [],
    schemas: {},
    toolsets: { ...toolsets, ...project.toolsets },
    apis: api && { [STORED_API_KEY]: api },
    providers: provider && { [referenceOf(fields) as string]: provider },
    databases: undefined,
    sdk: { packages: project.sdk?.packages.filter((it) => it.shared) ?? [] },
  };
}

const digests = new WeakMap<object, string>();

/** Changes when a tool that was sound may no longer be. */
export function checkFingerprintOf(
  { fields, auth }: ToolRecord,
  { api, provider, source, holder }: Connection,
  project: Catalog,
): string {
  const digest = (value: unknown) => hash('sha256', JSON.stringify([value]), 'base64url');
  // An API may hold a large proto, and have a thousand tools.
  if (source && !digests.has(source))
    digests.set(source, digest(provider ?? { ...api, auth: holder ? undefined : api?.auth }));
  const packages = fields.executionMethod === 'sdk' ? project.sdk : undefined;
  return digest([CATALOG_VERSION, source && digests.get(source), (auth ?? holder?.auth)?.outline, packages]);
}
