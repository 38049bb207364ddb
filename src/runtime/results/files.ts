// Base64 costs a model a token for every character or two, and tells it nothing.
import { isUtf8 } from 'node:buffer';
import type { Steps } from '../../base/steps.js';
import { isOpaqueValue } from './handles.js';
import type { Span, Spans } from './spans.js';

/** Anything shorter is a hash or an id, or costs hardly more than its description. */
const MIN_LENGTH = 256;
/** From here on, base64 is taken for a file by its looks alone. */
const LONG = 1024;
const MAX_HANDLE_LENGTH = 8192;
const STRIDE = MIN_LENGTH / 2;
const RUN = new RegExp(`[\\w+/=\\\\-]{${STRIDE}}`, 'y');
const DATA_URL = /data:([\w.+/-]{0,255})(?:;[\w=.-]{1,64}){0,4};base64,([\w+/-]+=*)/g;

/** How each kind of file begins, in Latin-1. */
const SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG/, 'image/png'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
  [/^RIFF.{4}WAVE/s, 'audio/wav'],
  [/^%PDF-/, 'application/pdf'],
  [/^PK\p{Cc}{2}/u, 'application/zip'],
];

/** Looks at a few characters in each stride, one of which any file would fill. */
export function mayHoldFile(json: string): boolean {
  for (let at = 0; at + STRIDE <= json.length; at += STRIDE) {
    RUN.lastIndex = at;
    if (RUN.test(json)) return true;
  }
  return false;
}

/** The JSON with each file described. `isDeclared` says whether the schema has bytes under those keys. */
export function* withoutFiles(spans: Spans, isDeclared: (keys: string[]) => boolean): Steps<string> {
  const keys: string[] = [];
  let [json, copied] = ['', 0];

  function* visit(span: Span): Steps<void> {
    if (spans.kindOf(span) === 'text' && mayHoldFile(spans.text(span))) {
      const text: string = JSON.parse(spans.text(span));
      yield;
      const told = (described(text, keys, () => isDeclared(keys)) ?? text).replace(DATA_URL, describedUrl);
      if (told === text) return;
      json += spans.json.slice(copied, span.start) + JSON.stringify(told);
      copied = span.end;
    }
    for (const member of spans.members(span)) {
      if (spans.isDue()) yield;
      if (member.end - member.start < MIN_LENGTH) continue;
      const hasKey = member.from < member.start;
      if (hasKey) keys.push(spans.keyOf(member));
      yield* visit(member);
      if (hasKey) keys.pop();
    }
  }

  yield* visit(spans.root);
  return copied === 0 ? spans.json : json + spans.json.slice(copied);
}

const description = (type: string, bytes: number): string => `[file: ${type}, ${bytes} bytes, not shown]`;

function describedUrl(url: string, type: string, data: string): string {
  return data.length < MIN_LENGTH ? url : description(type || 'binary', Buffer.byteLength(data, 'base64'));
}

/** What stands for a text that is a file in base64. A file that is itself text is given as that. */
function described(text: string, keys: string[], isDeclared: () => boolean): string | undefined {
  if (text.length < MIN_LENGTH || /[^\w+/=\r\n-]|=[\w+/-]/.test(text) || !isEvenlyWrapped(text)) return undefined;
  const bytes = Buffer.from(text, 'base64');
  const head = bytes.toString('latin1', 0, 12);
  const type = SIGNATURES.find(([signature]) => signature.test(head))?.[1];
  if (type) return description(type, bytes.length);
  if (text.length <= MAX_HANDLE_LENGTH && isOpaqueValue(keys)) return undefined;
  const decoded = isUtf8(bytes) ? bytes.toString() : undefined;
  if (decoded !== undefined && !/[^\P{Cc}\s]/u.test(decoded)) {
    const isFile =
      decoded.includes('\n') || (text.length >= LONG && /[a-z]/.test(text) && /[A-Z]/.test(text)) || isDeclared();
    return isFile ? `[file: text, ${bytes.length} bytes, decoded] ${decoded}` : undefined;
  }
  return (text.length >= LONG && looksEncoded(text)) || isDeclared() ? description('binary', bytes.length) : undefined;
}

/** Base64 is broken into equal lines of 60 characters or more, if at all. A list of paths or ids seldom is. */
function isEvenlyWrapped(text: string): boolean {
  const [first = '', ...others] = text
    .slice(0, 4 * LONG)
    .trimEnd()
    .split(/\r?\n/);
  const last = others.pop() ?? '';
  return first.length >= Math.max(60, last.length) && others.every((line) => line.length === first.length);
}

/** Tells base64 from other long words, such as hexadecimal numbers. */
function looksEncoded(text: string): boolean {
  const sample = text.slice(0, 4 * LONG);
  return text.trimEnd().endsWith('=') || (/[+/_-]/.test(sample) && new Set(sample).size >= 60);
}
