// One reading of SQL for both databases, since which of them a URL names may not be known until a call.

export interface Token {
  /** A `name` is a quoted one, and an `unclosed` string, name or comment runs to the end. */
  kind: 'word' | 'number' | 'string' | 'name' | 'comment' | 'parameter' | 'positional' | 'mark' | 'unclosed';
  text: string;
  start: number;
  end: number;
}

const LETTER = 'A-Za-z_\\u0080-\\uffff';
const PATTERNS: [Token['kind'], RegExp][] = [
  ['comment', /--[^\n\r]*/y],
  // A string that goes on after a line break keeps its escapes.
  ['string', /e'(?:[^'\\]|\\.|''|'[ \t]*[\n\r]\s*')*'|'[^']*(?:''[^']*)*'/isy],
  ['string', new RegExp(`(\\$(?:[${LETTER}][${LETTER}\\d]*)?\\$).*?\\1`, 'sy')],
  ['name', /"[^"]*(?:""[^"]*)*"|`[^`]*(?:``[^`]*)*`/y],
  ['unclosed', new RegExp(`(?:[eE]?'|["\`]|\\$(?:[${LETTER}][${LETTER}\\d]*)?\\$).*`, 'sy')],
  ['word', new RegExp(`[${LETTER}][${LETTER}\\d$]*`, 'y')],
  ['number', /\d[\w.]*/y],
  ['positional', /\$\d+/y],
  ['parameter', new RegExp(`:[${LETTER}][${LETTER}\\d]*`, 'y')],
  ['mark', /::|./sy],
];

/** Everything but white space. */
export function tokensOf(sql: string): Token[] {
  const tokens: Token[] = [];
  let last: Token | undefined;
  let brackets = 0;
  for (let start = 0; start < sql.length; ) {
    if (/\s/.test(sql.charAt(start))) {
      start++;
      continue;
    }
    let [kind, end] = sql.startsWith('/*', start) ? commentAt(sql, start) : tokenAt(sql, start);
    if (kind === 'parameter' && last && separates(last, start, brackets > 0)) [kind, end] = ['mark', start + 1];
    const token = { kind, text: sql.slice(start, end), start, end };
    tokens.push(token);
    if (kind !== 'comment') last = token;
    if (token.text === '[') brackets++;
    if (token.text === ']') brackets--;
    start = end;
  }
  return tokens;
}

function tokenAt(sql: string, start: number): [Token['kind'], end: number] {
  const [kind, pattern] = PATTERNS.find(([, it]) => {
    it.lastIndex = start;
    return it.test(sql);
  }) as (typeof PATTERNS)[number];
  return [kind, pattern.lastIndex];
}

/** Comments nest, as they do in PostgreSQL. */
function commentAt(sql: string, start: number): [Token['kind'], end: number] {
  let depth = 0;
  for (const { 0: mark, index } of sql.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1;
    if (depth === 0) return ['comment', start + index + 2];
  }
  return ['unclosed', sql.length];
}

/** Whether a colon stands between two values, as in the slice `tags[1:n]` and in `json_object('id':id)`. */
function separates(before: Token, colon: number, isInBrackets: boolean): boolean {
  if (!isInBrackets) return before.kind === 'string' && before.end === colon;
  // With a space after it, a word may be a keyword.
  if (before.kind === 'word') return before.end === colon;
  return before.kind !== 'mark' || before.text === ')' || before.text === ']';
}
