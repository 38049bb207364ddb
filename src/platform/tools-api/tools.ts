import { Failure } from '../../base/failures.js';
import type { JsonObject } from '../../base/json.js';
import { listOf } from '../../base/words.js';
import type { Caller } from '../../runtime/caller.js';
import { isShown, managesTools } from '../../runtime/gate.js';
import { change, mustFind, nextVersion } from './change.js';
import { type CompiledTool, compiledTools } from './compiled-tools.js';
import { applyPatch, authConfigOf, authOf, presentRecord, refuseLarger } from './fields.js';
import { MAX_DEFINITION_KB, MAX_PARAMETERS_KB } from './limits.js';
import { bodyOf, byName, pageOf, type Request, validated } from './request.js';
import { SHAPES, TOOL_STATUSES, TOOL_TYPES } from './shapes.js';
import { DEFAULT_SCOPES } from './tenants/definition.js';
import {
  CONFIG_FIELDS,
  EXECUTION_METHODS,
  type ExecutionMethod,
  executionMethodOf,
  findRecord,
  recordsOf,
  type ToolFields,
  type ToolRecord,
} from './tenants/records.js';

/** How far each class keeps a tool from models. */
const STRICTNESS = { read: 0, write: 0, send: 1, operator: 2 };

type Listed = ToolRecord | CompiledTool;

const strictnessOf = ({ class: kind }: ToolFields): number => STRICTNESS[kind ?? 'write'];
const isShownTo = (caller: Caller, { kind, fields }: Listed): boolean =>
  isShown(
    caller,
    { class: fields.class ?? 'write', scopes: fields.scopes ?? DEFAULT_SCOPES, isStored: kind === 'tool' },
    'tools-api',
  );

export function presentTool(tool: Listed, caller: Caller): JsonObject {
  const { parameters = { type: 'object', properties: {} }, apiId = null, scopes = DEFAULT_SCOPES } = tool.fields;
  const fields: JsonObject = { ...tool.fields, parameters, apiId, scopes, organizationId: caller.org };
  if (tool.kind === 'compiled') fields.compiled = true;
  if (managesTools(caller))
    return presentRecord(tool, { ...fields, authConfig: authConfigOf(tool), problem: tool.compiled?.problem });
  for (const field of CONFIG_FIELDS) delete fields[field];
  return presentRecord(tool, fields);
}

export async function listTools(request: Request): Promise<object> {
  const { caller, context, exchange } = request;
  const query = new URLSearchParams(exchange.query);
  const wanted = (field: 'type' | 'status' | 'apiId', known?: string[]) => {
    const value = query.get(field);
    if (value && known && !known.includes(value))
      throw new Failure('bad_request', `${field} must be ${listOf(known, 'or')}.`);
    return ({ fields }: Listed) => !value || fields[field] === value;
  };
  const search = query.get('search')?.toLowerCase() ?? '';
  const filters = [
    (tool: Listed) => isShownTo(caller, tool),
    wanted('type', TOOL_TYPES),
    wanted('status', TOOL_STATUSES),
    wanted('apiId'),
    ({ fields }: Listed) => [fields.name, fields.description].some((text) => text.toLowerCase().includes(search)),
  ];
  const { records } = await context.tenants.of(caller.org).fresh();
  const tools = [...compiledTools(context.catalog).values(), ...recordsOf(records, 'tool')].filter((tool) =>
    filters.every((keeps) => keeps(tool)),
  );
  return pageOf(request, 'tools', tools.sort(byName), (tool) => presentTool(tool, caller));
}

export async function getTool({ caller, context, id }: Request): Promise<object> {
  const tool =
    compiledTools(context.catalog).get(id) ??
    findRecord((await context.tenants.of(caller.org).fresh()).records, 'tool', id);
  if (tool && isShownTo(caller, tool)) return presentTool(tool, caller);
  throw new Failure('not_found', 'There is no such tool.');
}

export const createTool = (request: Request): Promise<object> => saveTool(request, undefined);
export const updateTool = (request: Request): Promise<object> => saveTool(request, storedId(request));

export async function deleteTool(request: Request): Promise<object> {
  const id = storedId(request);
  await change(request, {}, async ({ records }) => {
    const tool = mustFind(records, 'tool', id);
    records.delete(id);
    return tool;
  });
  return { id };
}

function storedId({ context, id }: Request): string {
  if (!compiledTools(context.catalog).has(id)) return id;
  throw new Failure('conflict', "This tool is compiled from the project's files, and is changed there.");
}

async function saveTool(request: Request, id: string | undefined): Promise<object> {
  const sent = await bodyOf(request);
  const { record } = await change(request, sent, async (draft) => {
    const before = id === undefined ? undefined : mustFind(draft.records, 'tool', id);
    const tool = nextVersion('tool', toolFields(sent, before?.fields), before);
    await draft.put(tool, authOf(sent.authConfig, before));
    return tool;
  });
  return presentTool(record as ToolRecord, request.caller);
}

/** The fields of a tool that is `before` with what was sent. The definition checks are still to come. */
export function toolFields(sent: JsonObject, before?: ToolFields): ToolFields {
  const kept = { ...before };
  // A tool that is given another method loses the old one's configuration.
  if (before && sent.executionMethod && sent.executionMethod !== before.executionMethod)
    delete kept[EXECUTION_METHODS[before.executionMethod][1]];
  const { authConfig, ...written } = validated<Partial<ToolFields> & { authConfig?: object }>(
    SHAPES.tool,
    applyPatch(kept, sent),
  );
  const given = CONFIG_FIELDS.filter((field) => written[field] !== undefined);
  const executionMethod = written.executionMethod ?? (given.length === 1 ? executionMethodOf(given[0]) : undefined);
  if (!executionMethod)
    throw new Failure('bad_request', `executionMethod is required: ${listOf(Object.keys(EXECUTION_METHODS), 'or')}.`);
  refuseOtherConfigs(executionMethod, given);

  const fields = {
    ...written,
    type: written.type ?? 'function',
    status: written.status ?? 'active',
    executionMethod,
  } as ToolFields;
  if (before && strictnessOf(fields) < strictnessOf(before))
    throw new Failure('bad_request', `class: A tool of the class ${before.class} cannot be given a looser one.`);
  refuseLarger('parameters', fields.parameters, MAX_PARAMETERS_KB);
  refuseLarger('The definition', fields, MAX_DEFINITION_KB);
  return fields;
}

function refuseOtherConfigs(method: ExecutionMethod, given: string[]): void {
  const [, field] = EXECUTION_METHODS[method];
  const other = given.find((it) => it !== field);
  if (other)
    throw new Failure(
      'bad_request',
      `${other}: With the executionMethod ${method}, this would be ignored. Only ${field} is used.`,
    );
  if (given.length === 0) throw new Failure('bad_request', `${field} is required with the executionMethod ${method}.`);
}
