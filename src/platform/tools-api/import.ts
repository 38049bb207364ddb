import { isDeepStrictEqual } from 'node:util';
import { Failure } from '../../base/failures.js';
import { canonicalJson, type JsonObject } from '../../base/json.js';
import type { Steps } from '../../base/steps.js';
import { WorkerPool } from '../../workers/pool.js';
import { change, type Draft, mustFind, nextVersion, refuseMoreThanAllowed } from './change.js';
import { refuseLarger } from './fields.js';
import type { ImportedSchema, ImportTask } from './import.worker.js';
import { MAX_PROTO_KB } from './limits.js';
import { bodyOf, type Request, validated } from './request.js';
import { SHAPES } from './shapes.js';
import {
  type ApiRecord,
  CONFIG_FIELDS,
  type Records,
  recordsOf,
  type ToolFields,
  type ToolRecord,
} from './tenants/records.js';
import { presentTool, toolFields } from './tools.js';

const TIMEOUT_MS = 120_000;

const pool = new WorkerPool<ImportTask, ImportedSchema | { problem: string }>('platform/tools-api/import.worker.js', {
  resourceLimits: { maxOldGenerationSizeMb: 1024 },
});

interface Wanted {
  schemaContent?: string | object;
  schemaUrl?: string;
  generateTools?: boolean;
  writes?: boolean;
}

export async function importSchema(request: Request): Promise<object> {
  const wanted = validated<Wanted>(SHAPES.import, await bodyOf(request));
  if ((wanted.schemaContent === undefined) === (wanted.schemaUrl === undefined))
    throw new Failure('bad_request', 'Send either schemaContent or schemaUrl.');

  let schema: ImportedSchema | undefined;
  let skipped: ImportedSchema['skipped'] = [];
  const { records } = await change(request, wanted, async (draft) => {
    const before = mustFind(draft.records, 'api', request.id);
    schema = await read(draft, before, wanted);
    const api = withSchema(before, schema, wanted);
    await draft.put(api);
    skipped = [...schema.skipped, ...(wanted.generateTools === false ? [] : await generateTools(draft, api, schema))];
    return api;
  });

  const { tools, notes } = schema as ImportedSchema;
  const operations = new Set([...tools.map((it) => it.operation), ...skipped.map((it) => it.id)]);
  const made = importedFrom(records, request.id);
  return {
    operations: tools.map(({ operation, fields, review }) => ({
      id: operation,
      name: made.get(operation)?.fields.name ?? fields.name,
      ...review,
    })),
    tools: [...made]
      .filter(([operation]) => operations.has(operation))
      .map(([, tool]) => presentTool(tool, request.caller)),
    skipped,
    vanished: [...made].filter(([operation]) => !operations.has(operation)).map(([, tool]) => tool.fields.name),
    notes,
  };
}

/** The API with the schema's proto, and its toolsets if tools are made. If that is nothing new, it is the same record. */
function withSchema(api: ApiRecord, schema: ImportedSchema, { generateTools }: Wanted): ApiRecord {
  const { protoDefinition = api.fields.protoDefinition } = schema;
  refuseLarger('The proto', protoDefinition, MAX_PROTO_KB);
  const toolsets = { ...(generateTools !== false && schema.toolsets), ...api.toolsets };
  return isDeepStrictEqual([protoDefinition, toolsets], [api.fields.protoDefinition, api.toolsets ?? {}])
    ? api
    : { ...nextVersion('api', { ...api.fields, protoDefinition }, api), toolsets };
}

/** An API's imported tools, by their operations. */
function importedFrom(records: Records, apiId: string): Map<string, ToolRecord> {
  const tools = recordsOf(records, 'tool').filter((tool) => tool.imported && tool.fields.apiId === apiId);
  return new Map(tools.map((tool) => [tool.imported as string, tool]));
}

async function read(
  { records, tenant: { project, org } }: Draft,
  api: ApiRecord,
  { schemaContent, schemaUrl, writes = false, generateTools = true }: Wanted,
): Promise<ImportedSchema> {
  const task = {
    api: api.fields,
    content: typeof schemaContent === 'object' ? JSON.stringify(schemaContent) : schemaContent,
    url: schemaUrl,
    writes,
    generateTools,
    allowed: project.egress?.allow,
    taken: [...project.tools, ...recordsOf(records, 'tool').map((tool) => tool.fields)].map((it) => it.name),
  };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const schema = await pool.run(task, { org, signal }).catch((error) => {
    if (!signal.aborted && !(error instanceof Failure)) throw error;
    return { problem: 'The schema cannot be read within the time and memory that an import may take.' };
  });
  if ('problem' in schema) throw new Failure('bad_request', schema.problem);
  if (schema.tools.length > 0) return schema;
  const reasons = schema.skipped.slice(0, 5).map(({ id, reason }) => ` ${id}: ${reason.replace(/\.$/, '')}.`);
  throw new Failure('bad_request', `The schema has nothing to import.${reasons.join('')}`);
}

/** Gives the operations whose tools could not be made or updated. */
async function generateTools(draft: Draft, api: ApiRecord, schema: ImportedSchema): Promise<ImportedSchema['skipped']> {
  const earlier = importedFrom(draft.records, api.id);
  const added = schema.tools.filter(({ operation }) => !earlier.has(operation));
  refuseMoreThanAllowed('tool', recordsOf(draft.records, 'tool').length + added.length);
  const skipped: ImportedSchema['skipped'] = [];
  function* drafting(): Steps<void> {
    for (const { operation, fields } of schema.tools) {
      const before = earlier.get(operation);
      try {
        const next = toolFields(JSON.parse(JSON.stringify(updated({ ...fields, apiId: api.id }, before?.fields))));
        const tool = { ...nextVersion('tool', next, before), imported: operation };
        if (canonicalJson(next) !== canonicalJson(before?.fields ?? null)) draft.records.set(tool.id, tool);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        skipped.push({ id: operation, reason: error.message });
      }
      yield;
    }
  }
  await draft.tenant.time.inSlices(drafting());
  for (const tool of await draft.compile()) {
    const before = earlier.get(tool.imported ?? '');
    if (!tool.imported) draft.refuseBroken(tool);
    // One that is as it was has lost its operation, and the answer names it among the vanished.
    else if (before?.fields !== tool.fields) {
      if (before) draft.records.set(tool.id, before);
      else draft.records.delete(tool.id);
      skipped.push({ id: tool.imported, reason: tool.compiled?.problem as string });
    }
  }
  return skipped;
}

/** Importing again changes only schemas and request mapping, and keeps all else as a person left it. */
function updated(fields: JsonObject, before: ToolFields | undefined): object {
  if (!before) return fields;
  const field = CONFIG_FIELDS.find((it) => fields[it] && before[it]);
  if (!field) return before;
  // With a part of the reply picked, `output` describes that part, and the headers that came with it.
  const { responseMapping, responseHeaders } = before[field] as JsonObject;
  return {
    ...before,
    parameters: fields.parameters,
    output: responseMapping ? before.output : fields.output,
    [field]: {
      ...(fields[field] as object),
      responseMapping,
      ...(responseMapping !== undefined && { responseHeaders }),
    },
  };
}
