/** Patterns written for other engines often hold escapes, such as `\_`, that only the older syntax takes. */
export function toRegExp(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'u');
  } catch {
    return new RegExp(pattern);
  }
}

export interface Token {
  /** An `atom` takes one character. What is `opaque` may be a backreference, or change the flags. */
  kind: 'atom' | 'anchor' | 'open' | 'lookaround' | 'close' | 'or' | 'repeat' | 'opaque';
  text: string;
}

const tokenizer = (escapes: string, flags: string) =>
  new RegExp(
    [
      String.raw`(?<lookaround>\(\?<?[=!])`,
      String.raw`(?<opaque>\\[1-9k]|\\0\d|\\c(?![A-Za-z])|\(\?[a-z-])`,
      String.raw`(?<open>\((?:\?:|\?<[^>]*>)?)`,
      String.raw`(?<close>\))`,
      String.raw`(?<or>\|)`,
      String.raw`(?<anchor>[$^]|\\[bB])`,
      String.raw`(?<repeat>(?:[*+?]|\{\d+(?:,\d*)?\})\??)`,
      String.raw`(?<atom>\[(?:\\.|[^\]\\])*\]|\\(?:${escapes}u[\dA-Fa-f]{4}|x[\dA-Fa-f]{2}|c.|.)|.)`,
    ].join('|'),
    flags,
  );
const OLDER = tokenizer('', 'gs');
const UNICODE = tokenizer(String.raw`[pPu]\{[^}]*\}|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|`, 'gsu');

export function tokensOf(pattern: string): Token[] {
  return [...pattern.matchAll(toRegExp(pattern).unicode ? UNICODE : OLDER)].map(({ 0: text, groups = {} }) => ({
    kind: Object.keys(groups).find((kind) => groups[kind] !== undefined) as Token['kind'],
    text,
  }));
}

/** The least and the most times that a `repeat` allows. */
export function rangeOf({ text }: Token): [least: number, most: number] {
  const [, least, comma, most] = /^\{(\d+)(,?)(\d*)/.exec(text) ?? [];
  if (least === undefined) return [text[0] === '+' ? 1 : 0, text[0] === '?' ? 1 : Number.POSITIVE_INFINITY];
  return [Number(least), comma && !most ? Number.POSITIVE_INFINITY : Number(most || least)];
}

/** The most copies of one part that writing out the pattern's counts would make: 12 for `(a{3}b){1,4}`. */
export function largestCount(tokens: readonly Token[]): number {
  const outer: number[] = [];
  let [largest, last] = [1, 1];
  for (const token of tokens) {
    if (token.kind === 'repeat') last *= Math.max(1, ...rangeOf(token).filter(Number.isFinite));
    else if (token.kind === 'close') [last, largest] = [largest, outer.pop() ?? 1];
    else last = 1;
    if (token.kind === 'open' || token.kind === 'lookaround') largest = outer.push(largest) && 1;
    largest = Math.max(largest, last);
  }
  return largest;
}
