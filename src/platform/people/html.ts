import { hash } from 'node:crypto';
import { html, raw } from 'hono/html';
import { STYLE } from './style.js';

/** Markup, as opposed to text. Whatever else is put into an `html` template is escaped. */
export type Html = ReturnType<typeof html>;

/** How a page differs from the others. */
export interface PageOptions {
  /** CSS that follows the shared style. */
  style?: string;
  /** For a page of lists or of long values. */
  isWide?: boolean;
  /** What stands opposite the product's name, such as who is signed in. */
  corner?: Html;
}

/** No page runs a script, loads anything, or can be framed. */
export function pageHeaders({ style = '' }: PageOptions = {}) {
  return {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': `default-src 'none'; style-src 'sha256-${hash('sha256', STYLE + style, 'base64')}'; frame-ancestors 'none'; base-uri 'none'`,
    'x-frame-options': 'DENY',
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'same-origin',
    'cache-control': 'no-store',
  };
}

export const PAGE_HEADERS = pageHeaders();

export function page(
  product: string,
  title: string,
  body: Html,
  { style = '', isWide, corner }: PageOptions = {},
): Html {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} &middot; ${product}</title>
<style>${raw(STYLE + style)}</style>
<body class="${isWide ? 'wide' : 'narrow'}">
<header><strong>${product}</strong>${corner}</header>
<main>${body}</main>
</html>`;
}

/** A page runs no script, so it cannot know the reader's time zone. The exact time is in the tooltip. */
export function relativeTime(time: number): Html {
  const seconds = (time - Date.now()) / 1000;
  const units = [
    ['day', 86_400],
    ['hour', 3600],
    ['minute', 60],
  ] as const;
  const [unit, length = 1] = units.find(([, it]) => Math.abs(seconds) >= it) ?? [];
  const words = unit ? new Intl.RelativeTimeFormat('en').format(Math.round(seconds / length), unit) : 'just now';
  const date = new Date(time);
  return html`<time datetime="${date.toISOString()}" title="${date.toUTCString()}">${words}</time>`;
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
