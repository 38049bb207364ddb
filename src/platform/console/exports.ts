import { Failure } from '../../base/failures.js';
import type { Steps } from '../../base/steps.js';
import { type Catalog, LIST_MODES, type Tool } from '../../catalog/model.js';
import { EXPORT_NAMES, EXPORTS, type ExportName } from '../../dialects/formats.js';
import { DIALECTS } from '../../dialects/providers/index.js';
import type { Counted } from '../../exports/budget.js';
import { listedTools } from '../../exports/modes.js';
import { listTools } from '../../runtime/listing.js';
import { cachePerServer } from './cache.js';
import type { ConsoleRequest } from './request.js';
import type { ExportItem, ExportReport } from './shapes.js';
import { chosenViewer } from './viewers.js';

const MAX_CHARACTERS_KEPT = 32 * 1024 * 1024;

interface Made {
  report: ExportReport;
  counted: Counted[];
}

const keptBy = cachePerServer<Made>(MAX_CHARACTERS_KEPT, ({ counted }, key) =>
  counted.reduce((size, { json }) => size + json.length, key.length),
);

async function make(
  catalog: Catalog,
  tools: Tool[],
  name: ExportName,
  run: (steps: Steps<void>) => Promise<void>,
): Promise<Made> {
  // The tokenizer's tables are large, and only this view needs them.
  const { addUp, countTools } = await import('../../exports/budget.js');
  const counted: Counted[] = [];
  function* steps() {
    for (const tool of countTools(catalog, tools, name)) yield counted.push(tool);
  }
  await run(steps());
  const { tokenizer, tokens, toolsets, tools: byCost } = addUp(catalog, counted, name);
  const notices = new Map(counted.map((tool) => [tool.name, tool.notices.length]));
  const report = {
    tokenizer,
    tokens,
    mostTools: DIALECTS[EXPORTS[name].dialect].mostTools,
    toolsets: toolsets.sort((a, b) => b.tokens - a.tokens),
    tools: byCost.map((tool) => ({ ...tool, notices: notices.get(tool.name) ?? 0 })),
  };
  return { report, counted };
}

/** What a model with the viewer's scopes is offered. */
async function exportFor(request: ConsoleRequest, wanted: string): Promise<Made> {
  const name = EXPORT_NAMES.find((it) => it === wanted);
  if (!name) throw new Failure('not_found', 'There is no such export.');
  const mode = LIST_MODES.find((it) => it === request.mode);
  if (!mode) throw new Failure('not_found', 'There is no such mode.');
  const viewer = await chosenViewer(request);
  const tenant = request.server.tenants.of(request.person.org);
  const { catalog, catalogId } = await tenant.snapshot();
  const tools = listTools(catalog, viewer.grant, []);
  if (tools instanceof Failure) throw tools;
  const key = JSON.stringify([name, mode, catalogId, viewer.grant.scopes]);
  return keptBy(request.server).forceFetch(key, {
    context: () => make(catalog, listedTools(tools, catalog, mode), name, (steps) => tenant.inSlices(catalogId, steps)),
  });
}

export async function exportReport(request: ConsoleRequest, name: string): Promise<ExportReport> {
  return (await exportFor(request, name)).report;
}

export async function exportItem(request: ConsoleRequest, name: string, tool: string): Promise<ExportItem> {
  const found = (await exportFor(request, name)).counted.find((it) => it.name === tool);
  if (!found) throw new Failure('not_found', 'This export has no such tool.');
  return { item: JSON.parse(found.json), notices: found.notices };
}

export async function exportFile(request: ConsoleRequest, name: string): Promise<string> {
  return `[${(await exportFor(request, name)).counted.map(({ json }) => json).join()}]`;
}
