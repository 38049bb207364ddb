import { type JsonObject, valueAt } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import { listOf } from '../../base/words.js';
import type { ProtoDefinition } from '../../catalog/config.js';
import type { ToolClass } from '../../catalog/model.js';
import { parseDocument } from '../../compiler/load/document.js';
import { type Draft, draftTools } from '../../importers/definitions.js';
import type { Imported } from '../../importers/imported.js';
import { isUrl, locate, readers } from '../../importers/reading.js';
import { loadChecks } from '../../methods/check.js';
import { loadImporter } from '../../methods/importers.js';
import { methodOf } from '../../methods/registry.js';
import { standalone } from '../../schema/references.js';
import { MAX_IMPORTED_OUTPUT_KB, MAX_PARAMETERS_KB, MAX_STORED_MB } from './limits.js';
import { type ApiFields, EXECUTION_METHODS, executionMethodOf } from './tenants/records.js';

export interface ImportTask {
  api: ApiFields;
  /** The schema's text, or else its URL. */
  content?: string;
  url?: string;
  writes: boolean;
  generateTools: boolean;
  allowed?: string[];
  /** The names of the organization's other tools. */
  taken: string[];
}

/** What a person should know of an operation before a model is given it. */
interface Review {
  /** By today's rules. A tool that was made earlier keeps its own. */
  class: ToolClass;
  reason: string;
  doubts: string[];
  notes: string[];
}

export interface ImportedSchema extends Pick<Imported, 'skipped'> {
  /** The fields of a tool, for each operation. Without `generateTools`, only its name. */
  tools: { operation: string; fields: JsonObject; review: Review }[];
  toolsets: Record<string, string>;
  protoDefinition?: ProtoDefinition;
  notes: string[];
}

const KINDS = { openapi: 'openapi', graphql: 'graphql', soap: 'wsdl', grpc: 'proto' } as const;
/** An upload is read as if it stood at this address, so what it refers to is a URL, and never a file. */
const UPLOAD = 'upload:///schemaContent';

export default async function importSchema(task: ImportTask): Promise<ImportedSchema | { problem: string }> {
  const { api, url, taken } = task;
  try {
    const imported = await read(task);
    const { drafts, settings, skipped } = draftTools(imported, {
      methods: await loadChecks(imported.operations.map(({ method }) => method)),
      api: 'api',
      baseUrl: api.baseUrl,
      writes: true,
      taken: new Set(taken),
    });
    const made = toolsOf(drafts, imported, task);
    return {
      tools: made.tools,
      toolsets: settings.toolsets,
      protoDefinition: imported.api?.protoDefinition,
      skipped: [...skipped, ...made.skipped],
      notes: [...(imported.notes ?? []), ...made.notes],
    };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return { problem: `${url ? 'schemaUrl' : 'schemaContent'}: ${error.message.replaceAll(UPLOAD, 'The schema')}` };
  }
}

async function read({ api, content, url, allowed }: ImportTask): Promise<Imported> {
  const { fetch, readText } = readers({ allowed });
  const importer = await loadImporter(KINDS[api.type]);
  return importer({
    source: url ?? UPLOAD,
    isUrl: url !== undefined,
    baseUrl: api.baseUrl,
    isTenantDefined: true,
    envPrefix: () => 'API',
    locate: (reference, from) =>
      isUrl(reference) || isUrl(from) ? locate(reference, from) : new URL(reference, UPLOAD).href,
    fetch,
    async readText(location, post) {
      if (location === UPLOAD && content !== undefined) return content.replace(/^\uFEFF/, '');
      if (isUrl(location)) return readText(location, post);
      throw new SetupError(`${location.replace('upload:///', '')} is a file, and none can be read here.`);
    },
    parse: parseDocument,
    wants: () => true,
    progress() {},
  });
}

/** Each tool has its own copy of the schemas that it shares, so a small document can come to more than the server should be sent. */
function toolsOf(drafts: Draft[], imported: Imported, { writes, generateTools }: ImportTask) {
  const tools: ImportedSchema['tools'] = [];
  const skipped: ImportedSchema['skipped'] = [];
  const withoutOutput: string[] = [];
  const kilobytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value ?? null)) / 1024;
  let kilobytes = 0;
  for (const draft of drafts) {
    const operation = draft.operation.id;
    const fields: JsonObject = generateTools ? fieldsOf(draft, imported, writes) : { name: draft.definition.name };
    if (kilobytesOf(fields.parameters) > MAX_PARAMETERS_KB) {
      skipped.push({ id: operation, reason: `parameters is larger than ${MAX_PARAMETERS_KB} KB.` });
      continue;
    }
    if (kilobytesOf(fields.output) > MAX_IMPORTED_OUTPUT_KB) {
      fields.output = undefined;
      withoutOutput.push(operation);
    }
    kilobytes += kilobytesOf(fields);
    if (kilobytes > MAX_STORED_MB * 1024)
      throw new SetupError(`Its tools come to more than the ${MAX_STORED_MB} MB that an organization may have.`);
    const { class: kind, reason, doubts = [] } = draft.guess;
    tools.push({ operation, fields, review: { class: kind, reason, doubts, notes: draft.operation.notes ?? [] } });
  }
  const note = `An output schema of over ${MAX_IMPORTED_OUTPUT_KB} KB was left off: ${listOf(withoutOutput, 'and', 10)}.`;
  return { tools, skipped, notes: withoutOutput.length > 0 ? [note] : [] };
}

function fieldsOf({ operation, definition, guess }: Draft, { schemas }: Imported, writes: boolean): JsonObject {
  const executionMethod = executionMethodOf(methodOf(operation.method ?? {})?.name) ?? 'http';
  const [method, field] = EXECUTION_METHODS[executionMethod];
  return {
    name: definition.name,
    description: definition.description,
    type: method === 'graphql' ? (operation.effect === 'safe' ? 'query' : 'mutation') : 'api',
    status: operation.deprecated ? 'deprecated' : 'active',
    // A class cannot be loosened later. Without one a tool reaches no model either, until a person gives it one.
    class: guess.class === 'write' && !writes ? undefined : guess.class,
    toolsets: definition.toolsets,
    parameters: standalone(operation.input, schemas),
    output: operation.output && standalone(operation.output, schemas),
    executionMethod,
    [field]: valueAt(definition, [method]),
  };
}
