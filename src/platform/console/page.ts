import { hash } from 'node:crypto';
import { Html, html } from '../people/html.js';
import { COLOURS } from '../people/style.js';
import { PAGE_HEADERS, type Visit } from '../people/visit.js';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  `style-src 'self' 'sha256-${hash('sha256', COLOURS, 'base64')}'`,
  "connect-src 'self'",
  'img-src data:',
  "frame-ancestors 'none'",
  "base-uri 'none'",
];
const HEADERS = Object.entries({ ...PAGE_HEADERS, 'content-security-policy': POLICY.join('; ') }).flat();

export function showConsole({ exchange, core, site }: Visit): void {
  const base = new URL(`${site}/console`).pathname;
  const page = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Console &middot; ${core.catalog.name}</title>
<link rel="icon" href="data:,">
<style>${new Html(COLOURS)}</style>
<link rel="stylesheet" href="${base}/assets/app.css">
<script type="module" src="${base}/assets/app.js"></script>
<div id="console"><noscript>The console needs JavaScript.</noscript></div>
</html>`;
  exchange.begin(200, ...HEADERS).end(page.markup);
}
