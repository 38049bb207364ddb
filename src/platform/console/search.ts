import type { Tool } from '../../catalog/model.js';
import { gate } from '../../runtime/gate.js';
import type { SearchIndex } from '../../search/index.js';
import { cachePerServer } from './cache.js';
import { operationIds } from './operation-ids.js';
import type { ConsoleRequest } from './request.js';
import { shownTools } from './tools.js';
import { chosenViewer } from './viewers.js';

const MAX_TOOLS_KEPT = 20_000;

const indexesOf = cachePerServer<{ index: SearchIndex; tools: Tool[] }>(
  MAX_TOOLS_KEPT,
  ({ tools }) => tools.length + 1,
);

const idsOf = cachePerServer<[operation: string, id: string][]>(1, () => 1);

/** The names of the tools that match, the best first. */
export async function searchTools(request: ConsoleRequest, query: string): Promise<string[]> {
  const { indexInSteps } = await import('../../search/index.js');
  const viewer = await chosenViewer(request);
  const tenant = request.server.tenants.of(request.person.org);
  const { catalog, catalogId } = await tenant.snapshot();
  const shown = shownTools(catalog, request.person);
  const ranked: Tool[] = [];
  // The viewer's own tools are ranked among themselves, so that they come in the order that the viewer would get.
  for (const isHidden of [false, true]) {
    const tools = shown.filter((tool) => Boolean(gate(viewer.grant, tool, viewer.surface)) === isHidden);
    const key = `${catalogId} ${tools.map(({ name }) => name)}`;
    const make = async () => ({ index: await tenant.inSlices(catalogId, indexInSteps(tools, catalog)), tools });
    const { index } = await indexesOf(request.server).forceFetch(key, { context: make });
    for (const tool of index.search(query, tools.length)) ranked.push(tool);
  }

  const typed = bare(query);
  const read = async () => (await operationIds()).map((pair) => pair.map(bare) as typeof pair);
  const ids = await idsOf(request.server).forceFetch('ids', { context: read });
  const wanted = new Set([typed, ...ids.flatMap(([operation, id]) => (id === typed ? operation : []))]);
  const exact = shown.filter((tool) => identifiersOf(tool).some((it) => it && wanted.has(bare(it))));
  // A person may be halfway through a word.
  const partial = shown.filter(({ name }) => bare(name).includes(typed));
  return [...new Set((typed ? [...exact, ...ranked, ...partial] : ranked).map(({ name }) => name))];
}

/** What a vendor's documentation calls the operation. Each is matched only whole, since a path may hold a secret. */
function identifiersOf({ name, http, soap, grpc, graphql, mcp }: Tool): (string | undefined)[] {
  const field = graphql && /\{\s*(?:\w+\s*:\s*)?(\w+)/.exec(graphql.query)?.[1];
  return [name, http?.path, http && `${http.method} ${http.path}`, soap?.operation, grpc?.methodName, field, mcp?.tool];
}

/** The same for `repos/get`, `reposGet` and `repos_get`, and for paths whose parameters are named otherwise. */
function bare(text: string): string {
  return text
    .toLowerCase()
    .replace(/\{[^{}]*\}/g, '*')
    .replace(/[^\p{L}\p{N}*]/gu, '');
}
