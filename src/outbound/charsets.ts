import { isUtf8 } from 'node:buffer';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Byte order marks, and the `<?` of XML in UTF-16 without one. */
const SIGNATURES: [start: string, charset: string][] = [
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
  ['3c003f00', 'utf-16le'],
  ['003c003f', 'utf-16be'],
];
const HEAD_LENGTH = 1024;
const CHARSET = /charset=["']?([\w.:-]+)/i;
const DECLARED = /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)/;
const WESTERN = /^(iso[-_]?8859-1|latin-?1|(windows-|cp)1252)$/i;
const META = /<meta\s[^<>]*charset\s*=\s*["']?([\w.:-]+)/i;

/** By the first bytes, then the media type, then the document's own word, as RFC 7303 and HTML have it. */
export function charsetOf(body: Buffer, contentType: string): string | undefined {
  const start = body.toString('hex', 0, 4);
  const named = SIGNATURES.find(([bytes]) => start.startsWith(bytes))?.[1] ?? CHARSET.exec(contentType)?.[1];
  // JSON is UTF-8, and servers add their default to its type whatever they send. Latin-1 text is hardly ever valid UTF-8.
  if (contentType.includes('json')) return named && WESTERN.test(named) && isUtf8(body) ? undefined : named;
  if (named) return named;
  return declaredIn(body.toString('latin1', 0, HEAD_LENGTH), contentType);
}

function declaredIn(head: string, contentType: string): string | undefined {
  const own = (DECLARED.exec(head) ?? (/html/i.test(contentType) ? META.exec(head) : undefined))?.[1];
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  return own && !/^utf-?16/i.test(own) ? own : undefined;
}

/** Gives `undefined` for bytes that are not valid. What claims ASCII or an unknown character set is tried as UTF-8. */
export function decode(bytes: Uint8Array, charset = 'utf-8'): string | undefined {
  try {
    const decoder = decoderOf(charset);
    // Some releases of Node take Windows-1252 for Latin-1, and lose its euro sign and quotes, unless it is streamed.
    return decoder === utf8 ? utf8.decode(bytes) : decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return undefined;
  }
}

function decoderOf(charset: string): typeof utf8 {
  try {
    return /^(utf-?8|(us-)?ascii)$/i.test(charset) ? utf8 : new TextDecoder(charset, { fatal: true });
  } catch {
    return utf8;
  }
}

/**
 * A request's body in the character set that its type or the document names, or `null` if that cannot be done.
 * Text that is given back is sent as UTF-8.
 */
export function encode(text: string, contentType: string): string | Buffer | null {
  if (Buffer.byteLength(text) === text.length) return text;
  const charset = CHARSET.exec(contentType)?.[1] ?? declaredIn(text.slice(0, HEAD_LENGTH), contentType) ?? 'utf-8';
  if (/^utf-?8$/i.test(charset)) return text.isWellFormed() ? text : null;
  return WESTERN.test(charset) && !/[^\0-\x7f\xa0-\xff]/.test(text) ? Buffer.from(text, 'latin1') : null;
}

/** A header's bytes arrive as Latin-1, and most that are not ASCII are UTF-8. */
export function decodeHeader(value: string): string {
  return decode(Buffer.from(value, 'latin1')) ?? value;
}
