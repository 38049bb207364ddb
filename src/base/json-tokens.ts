// Goes through JSON text once, whether or not it is whole. A regular expression would start again at each quote of a
// string that was cut off.

export type Token = 'string' | 'number' | 'open' | 'close' | 'colon' | 'comma';

const code = (character: string): number => character.charCodeAt(0);
const BACKSLASH = code('\\');
const STARTS = new Array<Token | undefined>(128).fill(undefined);
const IN_NUMBER = new Uint8Array(128);
const FIRST: Record<Token, string> = {
  string: '"',
  number: '-0123456789',
  open: '[{',
  close: ']}',
  colon: ':',
  comma: ',',
};
for (const [token, characters] of Object.entries(FIRST)) for (const it of characters) STARTS[code(it)] = token as Token;
for (const it of '0123456789.eE+-') IN_NUMBER[code(it)] = 1;

export function eachToken(json: string, visit: (token: Token, start: number, end: number) => void): void {
  for (let start = 0, end = 1; start < json.length; start = end++) {
    const token = STARTS[json.charCodeAt(start)];
    if (token === undefined) continue;
    if (token === 'string') end = endOfString(json, start);
    else if (token === 'number') while (end < json.length && IN_NUMBER[json.charCodeAt(end)]) end++;
    visit(token, start, end);
  }
}

export function endOfString(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let before = quote - 1;
    while (json.charCodeAt(before) === BACKSLASH) before--;
    if ((quote - before) % 2 === 1) return quote + 1;
  }
  return json.length;
}

/** The text with each token for which `replace` gives something replaced by that. */
export function replaceTokens(
  json: string,
  replace: (token: Token, start: number, end: number) => string | undefined,
): string {
  let replaced = '';
  let copied = 0;
  eachToken(json, (token, start, end) => {
    const replacement = replace(token, start, end);
    if (replacement === undefined) return;
    replaced += json.slice(copied, start) + replacement;
    copied = end;
  });
  return copied === 0 ? json : replaced + json.slice(copied);
}
