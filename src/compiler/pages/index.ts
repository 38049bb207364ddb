import { type Place, within } from '../../catalog/diagnostics.js';
import type { Tool } from '../../catalog/model.js';
import type { PageContext } from './bundle.js';
import { isAllowed } from './origins.js';
import { buildPage, type Page } from './page.js';

/** The page of each app as one document, by its path. */
export async function loadPages(
  tools: Tool[],
  places: Map<string, Place>,
  context: PageContext,
): Promise<Record<string, string>> {
  const pages = new Map<string, Page | undefined>();
  for (const { name, ui } of tools) {
    if (!ui) continue;
    if (!pages.has(ui.page))
      pages.set(ui.page, await buildPage(ui.page, within(places.get(name) as Place, 'ui'), context));
    for (const { url, list, place } of pages.get(ui.page)?.remote ?? [])
      if (!isAllowed(url, ui.csp?.[list])) context.findings.report('app-blocked', place, url.origin, list, name);
  }
  return Object.fromEntries([...pages].map(([file, page]) => [file, page?.html ?? '']));
}
