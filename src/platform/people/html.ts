import { hash } from 'node:crypto';
import { html, raw } from 'hono/html';
import { STYLE } from './style.js';

/** Markup, as opposed to text. Whatever else is put into an `html` template is escaped. */
export type Html = ReturnType<typeof html>;

/** No page runs a script, loads anything, or can be framed. */
export const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': `default-src 'none'; style-src 'sha256-${hash('sha256', STYLE, 'base64')}'; frame-ancestors 'none'; base-uri 'none'`,
  'x-frame-options': 'DENY',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

export function page(product: string, title: string, body: Html): Html {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} &middot; ${product}</title>
<style>${raw(STYLE)}</style>
<header>${product}</header>
<main>${body}</main>
</html>`;
}

export function notice(title: string, text: string): Html {
  return html`<h1>${title}</h1><p>${text}</p>`;
}

/** Spells out the characters that cannot be seen, or that turn the text around them about. */
export function visible(text: string): string {
  const spelt = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (it) =>
    it.split('').map(spelt).join(''),
  );
}
