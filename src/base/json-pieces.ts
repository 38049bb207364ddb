// Reads a long JSON text a piece at a time, so that other work can go on in between. In one piece, some take a second.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject, setOwn } from './json.js';
import { MAX_RESULT_DEPTH } from './json-data.js';
import { nestedTooDeep, repeatedKey } from './json-text.js';
import { eachToken } from './json-tokens.js';

/** A text of up to this many characters is quickly read in one piece, whatever it holds. */
export const MAX_UNSPLIT_LENGTH = 500_000;
const PIECE = 2 ** 15;

/** Items of a list or members of an object, from one comma or bracket to another. The last may hold one that is cut up. */
interface Piece {
  from: number;
  to: number;
  inner?: Container;
}

interface Container {
  start: number;
  end: number;
  members: number;
  pieces: Piece[];
  /** The piece that has not ended yet. */
  from: number;
  inner?: Container;
  value?: unknown;
}

export interface Outline {
  /** Objects and arrays. */
  containers: number;
  members: number;
  /** The most members in one object. */
  widest: number;
  /** The containers that are cut up, each after those that it holds. */
  cut: Container[];
  root: Piece;
}

/** Counts what a text holds, and finds where to cut it. Only its brackets are checked. */
export function outlineOf(text: string, piece = PIECE): Outline {
  const begin = (start: number): Container => ({ start, end: 0, members: 0, pieces: [], from: start + 1 });
  const outline: Outline = { containers: 0, members: 0, widest: 0, cut: [], root: { from: 0, to: text.length } };
  const around: Container[] = [];
  let open = begin(-1);
  eachToken(text, (token, start, end) => {
    if (token === 'colon') open.members++;
    else if (token === 'open') {
      if (around.push(open) > MAX_RESULT_DEPTH) throw nestedTooDeep(MAX_RESULT_DEPTH);
      open = begin(start);
    } else if ((token === 'comma' || token === 'close') && around.length > 0) {
      if (open.inner || start - open.from > piece || (token === 'close' && open.pieces.length > 0)) {
        open.pieces.push({ from: open.from, to: start, inner: open.inner });
        open.from = end;
        open.inner = undefined;
      }
      if (token === 'comma') return;
      const closed = open;
      open = around.pop() as Container;
      outline.containers++;
      outline.members += closed.members;
      outline.widest = Math.max(outline.widest, closed.members);
      if (closed.pieces.length === 0) return;
      if (open.inner) throw malformed(open.inner.end, closed.start);
      closed.end = end;
      open.inner = closed;
      outline.cut.push(closed);
    }
  });
  if (around.length > 0) throw new SyntaxError('Unexpected end of JSON input');
  outline.root.inner = open.inner;
  return outline;
}

/** What `parse` gives for the whole text. `pause` is asked before each piece. */
export async function parseInPieces(
  text: string,
  { cut, root }: Outline,
  parse: (text: string) => unknown,
  pause: () => Promise<void> | undefined,
): Promise<unknown> {
  /** Stands in a piece for the container that it holds. */
  const mark = randomUUID();

  function read({ from, to, inner }: Piece, before = '', after = ''): unknown {
    const own = inner ? `${text.slice(from, inner.start)}"${mark}"${text.slice(inner.end, to)}` : text.slice(from, to);
    try {
      return parse(before + own + after);
    } catch (error) {
      // A position in the piece would mislead.
      throw (error as Error).constructor === SyntaxError ? malformed(from, to) : error;
    }
  }

  for (const container of cut) {
    const { start, end, pieces } = container;
    const whole: unknown[] | JsonObject = text[start] === '[' ? [] : {};
    for (const piece of pieces) {
      const turn = pause();
      if (turn) await turn;
      const part = read(piece, text[start], text[end - 1]) as unknown[] | JsonObject;
      const values = Array.isArray(part) ? part : Object.values(part);
      // Pieces would hide a comma with nothing beside it, and a container in the place of a key.
      if (piece.inner ? !values.includes(mark) : values.length === 0 && pieces.length > 1)
        throw malformed(piece.from, piece.to);
      const restored = (value: unknown) => (value === mark ? piece.inner?.value : value);
      if (isObject(whole)) for (const [key, value] of Object.entries(part)) addMember(whole, key, restored(value));
      else for (const value of values) whole.push(restored(value));
    }
    container.value = whole;
  }
  const value = read(root);
  await pause();
  return root.inner ? root.inner.value : value;
}

function addMember(object: JsonObject, key: string, value: unknown): void {
  if (Object.hasOwn(object, key) && !isDeepStrictEqual(object[key], value)) throw repeatedKey(key);
  setOwn(object, key, value);
}

const malformed = (from: number, to: number) => new SyntaxError(`Unexpected text between positions ${from} and ${to}`);
