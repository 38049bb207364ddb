// A caller's text on a page. It is always set off, so that it cannot pass for the page's own words.
import { html } from 'hono/html';
import { isObject, type JsonObject } from '../../../base/json.js';
import { shorten } from '../../../base/words.js';
import type { Tool } from '../../../catalog/model.js';
import { summaryParts } from '../../../catalog/summary.js';
import type { Schemas } from '../../../schema/schema.js';
import { type Html, visible } from '../html.js';

const MAX_IN_A_LINE = 120;
const MAX_IN_A_PREVIEW = 3;
/** Deeper values are shown as JSON, since each level takes some of a phone's width. */
const MAX_DEPTH = 3;

/** A caller's text within a sentence of ours. */
export function quoted(text: string): Html {
  return html`<bdi class="value">${shorten(visible(text.replace(/\r?\n/g, '↵')).replace(/\s+/g, ' '), MAX_IN_A_LINE)}</bdi>`;
}

/** What will happen, in one line. */
export function headline(tool: Tool, input: JsonObject, shared: Schemas): Html {
  const parts = summaryParts(tool, input, shared) ?? [{ text: tool.title ?? tool.name, isValue: false }];
  return html`${parts.map(({ text, isValue }) => (isValue ? quoted(text) : text))}`;
}

/** The first arguments, in one line. A name is set off with its value, since a caller can choose it too. */
export function preview(input: JsonObject): Html {
  const entries = Object.entries(input);
  const first = entries
    .slice(0, MAX_IN_A_PREVIEW)
    .map(([key, value]) => html` ${quoted(`${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)}`);
  return html`${first}${entries.length > first.length && ' …'}`;
}

/** A caller's text, whole and with its lines. */
export function passage(text: string): Html {
  return html`<div class="passage" dir="auto">${visible(text.replaceAll('\r\n', '\n'))}</div>`;
}

/** Every member of an object under its name, with what `noteOf` says of it. */
export function members(object: JsonObject, noteOf = (_key: string): string | false => false, depth = 1): Html {
  const rows = Object.entries(object).map(([key, value]) => {
    const note = noteOf(key);
    return html`<dt>${nameOf(key)}${note && html` <span class="badge">${note}</span>`}</dt><dd>${shown(value, depth)}</dd>`;
  });
  return html`<dl class="members">${rows}</dl>`;
}

/** A caller can choose the keys of an open object, so one that is not a plain word is quoted. */
const nameOf = (key: string) => html`<code>${/^[\w$-]+$/.test(key) ? key : visible(JSON.stringify(key))}</code>`;

export function shown(value: unknown, depth = 0): Html {
  if (typeof value === 'string') return value === '' ? html`<span class="soft">Empty</span>` : passage(value);
  if (depth < MAX_DEPTH && Array.isArray(value) && value.length > 0)
    return html`<ol class="items">${value.map((item) => html`<li>${shown(item, depth + 1)}</li>`)}</ol>`;
  if (depth < MAX_DEPTH && isObject(value) && Object.keys(value).length > 0)
    return members(value, undefined, depth + 1);
  return html`<div class="passage"><code>${visible(JSON.stringify(value))}</code></div>`;
}
