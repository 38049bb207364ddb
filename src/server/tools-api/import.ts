import { canonicalJson, type JsonObject } from '../../catalog/json.js';
import { ExecutionError } from '../../executors/execution.js';
import { WorkerPool } from '../../executors/worker-pool.js';
import { type ApiRecord, CONFIG_FIELDS, recordsOf, type ToolFields, type ToolRecord } from '../tenants/records.js';
import { change, type Draft, mustFind, revised } from './change.js';
import { LARGEST_PROTO_KB } from './connections.js';
import { refuseLarger } from './fields.js';
import type { ImportedSchema, ImportTask } from './import.worker.js';
import { bodyOf, fitting, Refusal, type Request } from './request.js';
import { SHAPES } from './shapes.js';
import { presentTool, toolFields } from './tools.js';

const PATIENCE_MS = 120_000;
/** An output schema only describes a service's reply, so one that would crowd out other tools is left off. */
const LARGEST_OUTPUT = 8 * 1024;

const pool = new WorkerPool<ImportTask, ImportedSchema | { problem: string }>('server/tools-api/import.worker.js', {
  resourceLimits: { maxOldGenerationSizeMb: 1024 },
});

interface Wanted {
  schemaContent?: string | object;
  schemaUrl?: string;
  generateTools?: boolean;
  writes?: boolean;
}

export async function importSchema(request: Request): Promise<object> {
  const wanted = fitting<Wanted>(SHAPES.import, await bodyOf(request));
  if ((wanted.schemaContent === undefined) === (wanted.schemaUrl === undefined))
    throw new Refusal('bad_request', 'Send either schemaContent or schemaUrl.');

  let schema: ImportedSchema | undefined;
  let skipped: ImportedSchema['skipped'] = [];
  const { records } = await change(request, async (draft) => {
    const before = mustFind(draft.records, 'api', request.id);
    schema = await read(draft, before, wanted);
    const { protoDefinition = before.fields.protoDefinition, toolsets } = schema;
    refuseLarger('The proto', protoDefinition, LARGEST_PROTO_KB);
    const api = {
      ...revised('api', { ...before.fields, protoDefinition }, before),
      toolsets: { ...toolsets, ...before.toolsets },
    };
    await draft.put(api);
    skipped = [...schema.skipped, ...(wanted.generateTools === false ? [] : await generateTools(draft, api, schema))];
    return api;
  });

  const { tools, notes } = schema as ImportedSchema;
  const operations = new Set([...tools.map((it) => it.operation), ...skipped.map((it) => it.id)]);
  const made = importedFrom(records, request.id);
  return {
    operations: tools.map(({ operation, fields }) => ({
      id: operation,
      name: made.get(operation)?.fields.name ?? fields.name,
    })),
    tools: [...made]
      .filter(([operation]) => operations.has(operation))
      .map(([, tool]) => presentTool(tool, request.caller)),
    skipped,
    vanished: [...made].filter(([operation]) => !operations.has(operation)).map(([, tool]) => tool.fields.name),
    notes,
  };
}

/** An API's imported tools, by their operations. */
function importedFrom(records: Parameters<typeof recordsOf>[0], apiId: string): Map<string, ToolRecord> {
  const tools = recordsOf(records, 'tool').filter((tool) => tool.imported && tool.fields.apiId === apiId);
  return new Map(tools.map((tool) => [tool.imported as string, tool]));
}

async function read(
  { records, tenant: { project } }: Draft,
  api: ApiRecord,
  { schemaContent, schemaUrl, writes = false }: Wanted,
): Promise<ImportedSchema> {
  const task = {
    api: api.fields,
    content: typeof schemaContent === 'object' ? JSON.stringify(schemaContent) : schemaContent,
    url: schemaUrl,
    writes,
    allowed: project.egress?.allow,
    taken: [...project.tools, ...recordsOf(records, 'tool').map((tool) => tool.fields)].map((it) => it.name),
  };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const schema = await pool.run(task, signal).catch((error) => {
    if (!signal.aborted && !(error instanceof ExecutionError)) throw error;
    return { problem: 'The schema cannot be read within the time and memory that an import may take.' };
  });
  if ('problem' in schema) throw new Refusal('bad_request', schema.problem);
  if (schema.tools.length > 0) return schema;
  const reasons = schema.skipped.slice(0, 5).map(({ id, reason }) => ` ${id}: ${reason.replace(/\.$/, '')}.`);
  throw new Refusal('bad_request', `The schema has nothing to import.${reasons.join('')}`);
}

/** Gives the operations whose tools could not be made or updated. */
async function generateTools(draft: Draft, api: ApiRecord, schema: ImportedSchema): Promise<ImportedSchema['skipped']> {
  const earlier = importedFrom(draft.records, api.id);
  const skipped: ImportedSchema['skipped'] = [];
  for (const { operation, fields } of schema.tools) {
    const before = earlier.get(operation);
    const output = JSON.stringify(fields.output ?? null).length > LARGEST_OUTPUT ? undefined : fields.output;
    try {
      const next = toolFields(
        JSON.parse(JSON.stringify(updated({ ...fields, output, apiId: api.id }, before?.fields))),
      );
      if (canonicalJson(next) !== canonicalJson(before?.fields ?? null))
        await draft.put({ ...revised('tool', next, before), imported: operation });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      skipped.push({ id: operation, reason: error.message });
    }
  }
  for (const { id, imported, compiled } of await draft.compile()) {
    const before = earlier.get(imported ?? '');
    if (imported && before?.fields !== (draft.records.get(id) as ToolRecord).fields) {
      if (before) draft.records.set(id, before);
      else draft.records.delete(id);
      skipped.push({ id: imported, reason: compiled?.problem as string });
    }
  }
  return skipped;
}

/** Importing again changes only schemas and request mapping, and keeps all else as a person left it. */
function updated(fields: JsonObject, before: ToolFields | undefined): object {
  if (!before) return fields;
  const field = CONFIG_FIELDS.find((it) => fields[it] && before[it]);
  if (!field) return before;
  // With a part of the reply picked, `output` describes that part.
  const { responseMapping } = before[field] as JsonObject;
  return {
    ...before,
    parameters: fields.parameters,
    output: responseMapping ? before.output : fields.output,
    [field]: { ...(fields[field] as object), responseMapping },
  };
}
