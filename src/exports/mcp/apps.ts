// A tool's app as MCP Apps describes it. Whoever calls these has decided that the caller may see the tool.
import type { App } from '../../catalog/apps.js';
import type { Catalog, Tool } from '../../catalog/model.js';

export const APP_TYPE = 'text/html;profile=mcp-app';

/** Its entry in `resources/list`. */
export function appResource({ name, title, ui }: Tool) {
  const description = `The page that shows a result of ${name}.`;
  return { ...described(ui as App), name: `${name}_app`, title, description };
}

/** The one item of the `contents` that `resources/read` gives. */
export function appContents({ ui }: Tool, { pages }: Catalog) {
  const app = ui as App;
  return { ...described(app), text: pages?.[app.page] ?? '' };
}

function described({ uri, csp = {}, permissions, domain, prefersBorder }: App) {
  const asked = permissions && Object.fromEntries(permissions.map((name) => [name, {}]));
  return { uri, mimeType: APP_TYPE, _meta: { ui: { csp, permissions: asked, domain, prefersBorder } } };
}
