import { Failure } from '../../base/failures.js';
import { getOwn } from '../../base/json.js';
import { shorten } from '../../base/words.js';
import type { Catalog, Tool } from '../../catalog/model.js';
import { proposerName } from '../../catalog/proposals.js';
import { methodOf } from '../../methods/registry.js';
import { explain, gate, isShown } from '../../runtime/gate.js';
import { standalone } from '../../schema/references.js';
import type { Person } from '../people/person.js';
import { appOf } from './apps.js';
import type { ConsoleRequest } from './request.js';
import type { ToolDetail, ToolRow } from './shapes.js';
import { callerOf, chosenViewer } from './viewers.js';

const MAX_SUMMARY_LENGTH = 200;

export function shownTools(catalog: Catalog, person: Person): Tool[] {
  const caller = callerOf(person);
  return catalog.tools.filter((tool) => isShown(caller, tool, 'console'));
}

/** The tools that the person may see, without their schemas. */
export async function toolRows(request: ConsoleRequest): Promise<ToolRow[]> {
  const viewer = await chosenViewer(request);
  const { catalog } = await request.server.tenants.of(request.person.org).snapshot();
  return shownTools(catalog, request.person).map((tool) => {
    const { name, title, description, toolsets } = tool;
    const refusal = gate(viewer.grant, tool, viewer.surface);
    const summary = shorten(description, MAX_SUMMARY_LENGTH);
    return { name, title, summary, class: tool.class, toolsets, hidden: refusal && explain(refusal) };
  });
}

/** What a caller could be told of a tool. Its method's addresses and headers stay on the server. */
export async function toolDetail({ server, person }: ConsoleRequest, wanted: string): Promise<ToolDetail> {
  const { catalog } = await server.tenants.of(person.org).snapshot();
  const tool = catalog.tools.find(({ name }) => name === wanted);
  const caller = callerOf(person);
  if (!tool || !isShown(caller, tool, 'console')) throw new Failure('not_found', 'There is no such tool.');
  const { name, title, description, scopes, toolsets, confirm, destructive, deprecated } = tool;
  const { summary, propose, proposes, rate } = tool;
  const refusal = gate(caller, tool, 'console');
  return {
    ...{ name, title, description, class: tool.class, scopes, toolsets, confirm, destructive, deprecated },
    ...{ summary, proposes, rate },
    resource: tool.resource?.uri,
    taskTimeoutMs: tool.task && tool.timeoutMs,
    propose: propose && { tool: proposerName(name), ...propose },
    callsAs: callsAs(tool, catalog),
    method: methodOf(tool)?.name,
    // A stored tool's API has no name of its own in the catalog.
    api: server.catalog.tools.includes(tool) ? tool.api : undefined,
    upstreamTool: tool.mcp?.tool,
    database: tool.sql?.database,
    input: standalone(tool.input, catalog.schemas),
    output: tool.output && standalone(tool.output, catalog.schemas),
    examples: (tool.examples ?? []).map(({ input }) => input),
    app: tool.ui && appOf(tool, catalog),
    refusal: refusal && explain(refusal),
  };
}

function callsAs({ api = '' }: Tool, { apis }: Catalog): ToolDetail['callsAs'] {
  const auth = getOwn(apis, api)?.auth;
  if (auth?.type === 'connection') return { api, holder: auth.per ?? 'person' };
  return auth?.type === 'caller' ? { api, holder: 'caller' } : undefined;
}
