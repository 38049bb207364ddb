import { APP_RESULT } from '../../catalog/apps.js';
import { type Place, within } from '../../catalog/diagnostics.js';
import type { Catalog } from '../../catalog/model.js';
import { mcpOutput } from '../../exports/mcp/output.js';
import type { PageContext } from './bundle.js';
import { isAllowed } from './origins.js';
import { buildPage, type Page } from './page.js';

/** The page of each app as one document, by its path. */
export async function loadPages(
  catalog: Catalog,
  places: Map<string, Place>,
  context: PageContext,
): Promise<Record<string, string>> {
  const pages = new Map<string, Page | undefined>();
  for (const tool of catalog.tools) {
    const { name, ui } = tool;
    if (!ui) continue;
    const named = within(places.get(name) as Place, 'ui');
    if (!pages.has(ui.page)) pages.set(ui.page, await buildPage(ui.page, named, context));
    const page = pages.get(ui.page);
    const mentions = (word: string) => page?.ownCode.some((text) => text.includes(word));
    if (mentions('structuredContent') && !mentions(APP_RESULT) && !mcpOutput(tool, catalog))
      context.findings.report('app-no-data', named, name);
    for (const { url, list, place } of page?.remote ?? [])
      if (!isAllowed(url, ui.csp?.[list])) context.findings.report('app-blocked', place, url.origin, list, name);
  }
  return Object.fromEntries([...pages].map(([file, page]) => [file, page?.html ?? '']));
}
