// A file of statements, each under a line such as `-- name: list_orders`.
import { SetupError } from '../../../base/setup-error.js';
import { show } from '../../../base/words.js';
import { snakeCase } from '../../../importers/names.js';
import { type Token, tokensOf } from '../tokens.js';

export interface Block {
  name: string;
  description: string;
  /** Without the comments around it and its closing semicolon. */
  statement: string;
  /** The file's line at which the statement starts. */
  line: number;
}

/** sqlc writes a word such as `:many` after the name. */
const HEADING = /^name\s*:\s*([A-Za-z_][\w-]*)(?:\s*:[a-z]+)?$/i;
const HEADING_LINE = /\n[ \t]*--[ \t]*name[ \t]*:/i;

const isComment = ({ kind }: Token) => kind === 'comment';
const wordsIn = ({ text }: Token) => text.replace(/^-+ ?|^\/\*+|\*+\/$|(?<=\n)[ \t]*(\*(?!\/) ?)?/g, '').trim();

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

export function blocksOf(content: string, file: string): { blocks: Block[]; notes: string[] } {
  const text = content.replace(/\r\n?/g, '\n');
  const refusal = (line: number, message: string) => new SetupError(`${file}:${line}: ${message}`);
  // SQLite would take the statement to end there.
  if (text.includes('\0'))
    throw refusal(lineAt(text, text.indexOf('\0')), 'This line holds a NUL character. Remove it.');
  const preamble: Token[] = [];
  const parts: { name: string; line: number; above: Token[]; tokens: Token[]; starts?: number }[] = [];
  let comments: Token[] = [];
  let last: Token | undefined;
  let [line, end] = [1, 0];
  for (const token of tokensOf(text)) {
    const breaks = lineAt(text.slice(end), token.start - end) - 1;
    const startsLine = breaks > 0 || end === 0;
    line += breaks;
    if (token.kind === 'unclosed' || (!isComment(token) && HEADING_LINE.test(token.text)))
      throw refusal(line, `${show(token.text.split('\n')[0])} is never closed.`);

    if (breaks > 1) comments = [];
    const words = isComment(token) && startsLine ? wordsIn(token) : '';
    const name = HEADING.exec(words)?.[1];
    const part = parts.at(-1);
    if (name) parts.push({ name, line, above: comments, tokens: [] });
    else if (/^name\s*:/i.test(words) && (!part || (part.starts && last?.text === ';')))
      throw refusal(line, 'A name is one word of letters, digits, _ and -, as in "-- name: list_orders".');
    else (part?.tokens ?? preamble).push(token);

    if (words && !name) comments.push(token);
    else comments = [];
    if (!isComment(token)) last = token;
    if (part && !isComment(token)) part.starts ??= line;
    line += lineAt(token.text, token.text.length) - 1;
    end = token.end;
  }
  if (parts.length === 0)
    throw new SetupError(`${file} names no statement. Put a line such as "-- name: list_orders" above each one.`);

  const lines = new Map<string, number>();
  const blocks = parts.map(({ name, line, above, tokens, starts }): Block => {
    const earlier = lines.get(snakeCase(name));
    if (earlier) throw refusal(line, `The name ${name} is taken by the statement at line ${earlier}.`);
    lines.set(snakeCase(name), line);
    const code = tokens.filter((it) => !isComment(it) && it.text !== ';');
    const [first] = code;
    if (!first || !starts) throw refusal(line, `${name} has no statement.`);
    const below = tokens.filter((it) => isComment(it) && it.start < first.start);
    const description = (below.length > 0 ? below : above).map(wordsIn).join('\n').trim();
    return { name, description, statement: text.slice(first.start, code.at(-1)?.end), line: starts };
  });
  const notes = preamble.every(isComment)
    ? []
    : [`The SQL above line ${parts[0]?.line} has no name, and was left out.`];
  return { blocks, notes };
}
