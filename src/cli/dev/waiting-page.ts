import { html } from 'hono/html';
import type { Intercept } from './proxy.js';

const MAX_PROBLEMS = 20;
const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
  'cache-control': 'no-store',
  refresh: '2',
};
const HEAD = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>The project has errors &middot; toolc dev</title>
<style>
  :root { color-scheme: light dark }
  body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
  h1 { font-size: 1.375rem }
  pre { padding: .75rem; font-size: .875rem; white-space: pre-wrap; background: #8882; border-radius: .5rem }
</style>`;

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
    const body = html`${HEAD}<main><h1>The project has errors</h1>
      <p>Nothing is served until they are mended. This page then opens by itself.</p>
      ${detail}</main></html>`;
    response.writeHead(502, HEADERS).end(String(body));
    return true;
  };
}
