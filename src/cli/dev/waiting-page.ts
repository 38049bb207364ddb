import { html } from 'hono/html';
import { PAGE_HEADERS, page } from '../../platform/people/html.js';
import type { Intercept } from './proxy.js';

const RETRY_SECONDS = '2';
const MAX_PROBLEMS = 20;

/**
 * Answers a browser while no state of the project has been served, with a page that reloads until one is. `links` were
 * printed meanwhile. Nobody can sign in yet, so only one of them shows the project's source, and it stays unspent.
 */
export function waitingPage(links: ReadonlySet<string>, problems: () => string[]): Intercept {
  return ({ method, url: path = '', headers }, response, served) => {
    if (method !== 'GET') return false;
    const isLink = links.has(path);
    if (served) {
      // The base path is in `_setup.ts`, which had not been run when the link was printed.
      const base = isLink && served.pathname.replace(/\/$/, '');
      if (base) response.writeHead(302, { location: base + path }).end();
      return Boolean(base);
    }
    if (!isLink && !headers.accept?.includes('text/html')) return false;
    const detail = isLink
      ? problems()
          .slice(0, MAX_PROBLEMS)
          .map((it) => html`<pre>${it}</pre>`)
      : html`<p>The terminal in which <code>toolc dev</code> runs says what is wrong, and so does the link there.</p>`;
    const body = html`<h1>The project has errors</h1>
      <p>Nothing is served until they are mended. This page then opens by itself.</p>
      ${detail}`;
    response
      .writeHead(502, { ...PAGE_HEADERS, refresh: RETRY_SECONDS })
      .end(String(page('toolc dev', 'The project has errors', body)));
    return true;
  };
}
