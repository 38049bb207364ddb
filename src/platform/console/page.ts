import { hash } from 'node:crypto';
import { html, raw } from 'hono/html';
import { type Html, PAGE_HEADERS } from '../people/html.js';
import { COLOURS } from '../people/style.js';
import type { Visit } from '../people/visit.js';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  `style-src 'self' 'sha256-${hash('sha256', COLOURS, 'base64')}'`,
  "connect-src 'self'",
  "frame-src 'self'",
  'img-src data:',
  'media-src data:',
  "frame-ancestors 'none'",
  "base-uri 'none'",
];
export const CONSOLE_HEADERS = { ...PAGE_HEADERS, 'content-security-policy': POLICY.join('; ') };

/** The form that signs out is made here, since only this page knows whom it was shown to. */
export function consolePage(visit: Visit): Html {
  const { server, site } = visit;
  const base = new URL(`${site}/console`).pathname;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Console &middot; ${server.catalog.name}</title>
<link rel="icon" href="data:,">
<style>${raw(COLOURS)}</style>
<link rel="stylesheet" href="${base}/assets/app.css">
<script type="module" src="${base}/assets/app.js"></script>
<div id="console"><noscript>The console needs JavaScript.</noscript></div>
<div id="sign-out" hidden>${visit.form(html`<input type="hidden" name="sign_out" value="true">`)}</div>
</html>`;
}
