import { randomUUID } from 'node:crypto';
import { Failure } from '../../base/failures.js';
import { count, show } from '../../base/words.js';
import type { Auth } from '../../catalog/config.js';
import { sealingContext } from '../../store/secret.js';
import { MAX_RECORDS, MAX_STORED_MB, MAX_WAITING_MB } from './limits.js';
import type { Request } from './request.js';
import { compileTools } from './tenants/compile.js';
import { originOf } from './tenants/connection.js';
import {
  type AnyRecord,
  findRecord,
  type Kind,
  type RecordOf,
  type Records,
  recordsOf,
  type ToolRecord,
} from './tenants/records.js';
import { type Tenant, totalSize } from './tenants/tenants.js';

const NOUNS = { tool: 'tool', api: 'API', provider: 'provider' };
/** Each attempt that fails has lost to one that succeeded. */
const MAX_ATTEMPTS = 50;

export function mustFind<K extends Kind>(records: Records, kind: K, id: string): RecordOf<K> {
  const record = findRecord(records, kind, id);
  if (record) return record;
  throw new Failure('not_found', `There is no such ${NOUNS[kind]}.`);
}

export function refuseMoreThanAllowed(kind: Kind, records: number): void {
  if (records > MAX_RECORDS[kind])
    throw new Failure(
      'conflict',
      `An organization may have ${count(MAX_RECORDS[kind], NOUNS[kind])}. Delete some first.`,
    );
}

/** A record with these fields: the next version of `before`, or a new one. */
export function nextVersion<K extends Kind>(kind: K, fields: RecordOf<K>['fields'], before?: RecordOf<K>): RecordOf<K> {
  const now = new Date().toISOString();
  const record = {
    id: randomUUID(),
    createdAt: now,
    ...before,
    kind,
    fields,
    version: (before?.version ?? 0) + 1,
    updatedAt: now,
  };
  return { ...record, compiled: undefined } as object as RecordOf<K>;
}

/** An organization's records while they are being changed. */
export class Draft {
  readonly records: Map<string, AnyRecord>;

  constructor(
    readonly tenant: Tenant,
    private readonly before: Records,
  ) {
    this.records = new Map(before);
  }

  /** With `auth`, its credentials are replaced, or with `null` removed. */
  async put(record: AnyRecord, auth?: Auth | null): Promise<void> {
    const { org, store } = this.tenant;
    this.records.set(record.id, auth === null ? { ...record, auth: undefined } : record);
    if (!auth) return;
    const origin = originOf(record, this.records);
    const outline = auth.type === 'apiKey' ? { type: auth.type, in: auth.in, name: auth.name } : { type: auth.type };
    const text = await store.secret.seal(auth, sealingContext(org, record.id, origin));
    this.records.set(record.id, { ...record, auth: { outline, origin, text } });
  }

  /** Checks the tools that are new or whose connection has changed, and gives those that cannot run. */
  async compile(): Promise<ToolRecord[]> {
    const { records, tenant } = this;
    for (const record of records.values()) {
      if (record.auth && record.auth.origin !== originOf(record, records))
        records.set(record.id, { ...record, auth: undefined });
    }
    const tools = await compileTools(tenant.unchecked(records), records, tenant.project, tenant.org);
    for (const tool of tools) records.set(tool.id, tool);
    return tools.filter((tool) => tool.compiled?.problem);
  }

  /** Refuses the change over a tool that cannot run, unless that is not its doing. */
  refuseBroken({ id, fields, compiled }: ToolRecord): void {
    const old = findRecord(this.before, 'tool', id);
    if (old?.fields !== fields) throw new Failure('bad_request', compiled?.problem as string);
    if (old.compiled?.tool)
      throw new Failure('bad_request', `The tool ${fields.name} could no longer run. ${compiled?.problem}`);
  }

  /** Refuses what would not run or is over a limit. Gives each changed record's content, or none if it was deleted. */
  async finish(): Promise<[id: string, content: string | undefined][]> {
    const { records, before, tenant } = this;
    const changed = () => [...records.values()].filter((record) => before.get(record.id) !== record);
    for (const kind of new Set(changed().map((record) => record.kind))) {
      const all = recordsOf(records, kind);
      refuseMoreThanAllowed(kind, all.length);
      const isNamedAnew = ({ id, fields }: AnyRecord) => before.get(id)?.fields.name !== fields.name;
      const taken = new Set(
        [
          ...(kind === 'tool' ? tenant.project.tools : []),
          ...all.filter((it) => !isNamedAnew(it)).map((it) => it.fields),
        ].map((it) => it.name),
      );
      const clash = all.find((it) => isNamedAnew(it) && taken.has(it.fields.name));
      if (clash) throw new Failure('conflict', `name: ${show(clash.fields.name)} is in use.`);
    }
    for (const tool of await this.compile()) this.refuseBroken(tool);
    const size = totalSize(records);
    if (size > MAX_STORED_MB * 2 ** 20 && size > totalSize(before))
      throw new Failure(
        'conflict',
        `An organization's definitions may come to ${MAX_STORED_MB} MB. Delete some first.`,
      );
    const deleted = [...before.keys()].filter((id) => !records.has(id));
    return [
      ...changed().map((it): [string, string] => [it.id, JSON.stringify(it)]),
      ...deleted.map((id): [string, undefined] => [id, undefined]),
    ];
  }
}

/**
 * Makes a change whole or not at all, and records it in the audit under the name that `edit` gives. If another replica
 * gets in first, `edit` runs again on what that left, so neither change is lost.
 */
export function change(
  { context, caller, exchange }: Request,
  sent: object,
  edit: (draft: Draft) => Promise<AnyRecord>,
): Promise<{ record: AnyRecord; records: Records }> {
  const tenant = context.tenants.of(caller.org);
  return inTurn(tenant, JSON.stringify(sent).length, async () => {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const snapshot = await tenant.fresh();
      const draft = new Draft(tenant, snapshot.records);
      const edited = await edit(draft);
      if (!(await tenant.write(snapshot, await draft.finish()))) continue;
      const what = `${exchange.method} ${edited.kind} ${edited.fields.name}`;
      context.observer.changed(
        { requestId: exchange.id, route: 'tools-api', caller, tool: what },
        performance.now() - exchange.began,
      );
      return { record: draft.records.get(edited.id) ?? edited, records: draft.records };
    }
    throw new Failure('conflict', 'Too many changes are being made at once. Nothing was changed: try again.');
  });
}

function inTurn<T>(tenant: Tenant, size: number, work: () => Promise<T>): Promise<T> {
  if (tenant.waitingSize > 0 && tenant.waitingSize + size > MAX_WAITING_MB * 2 ** 20)
    throw new Failure('rate_limit_exceeded', 'Too many changes are waiting. Nothing was changed: try again.');
  tenant.waitingSize += size;
  return tenant.changing(work).finally(() => {
    tenant.waitingSize -= size;
  });
}
