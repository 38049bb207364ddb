// RE2 takes linear time, but reads `\s`, `.`, classes and Unicode in its own way. So it is given only a pattern's
// structure: JavaScript says which of the text's characters each atom takes, and the atom becomes a list of those.
import { requireLibrary } from '../package-files.js';
import { largestCount, rangeOf, type Token, tokensOf, toRegExp } from './syntax.js';

type Engine = typeof import('re2js');

/** RE2 refuses more. */
const MAX_COUNT = 1000;
/** Below this a character stands for itself, as `\b` needs. */
const FIRST_STAND_IN = 128;
const NO_CHARACTER = '[^\\x00-\\x{10FFFF}]';

let engine: Engine | undefined;

/** Loading must not be cut short, so this is called before any deadline is set. */
export function loadLinearEngine(): Engine {
  engine ??= requireLibrary<Engine>('re2js');
  return engine;
}

/** Makes a test that agrees with JavaScript's on each of `texts`, unless the pattern looks around, refers back or counts far. */
export function linearTest(pattern: string, texts: readonly string[]): ((text: string) => boolean) | undefined {
  const longest = texts.reduce((most, { length }) => Math.max(most, length), 0);
  const tokens = tokensOf(pattern).map((token) => (token.kind === 'repeat' ? within(longest, token) : token));
  if (tokens.some(({ kind }) => kind === 'lookaround' || kind === 'opaque')) return undefined;
  if (largestCount(tokens) > MAX_COUNT) return undefined;

  const { flags } = toRegExp(pattern);
  const atoms = [...new Set(tokens.filter(({ kind }) => kind === 'atom').map(({ text }) => text))];
  const tests = atoms.map((atom) => new RegExp(`^(?:${atom})$`, flags));
  const taken = new Map(atoms.map((atom) => [atom, '']));
  const symbols = new Map<string, string>();
  const standIns = new Map<string, string>();
  /** Characters that the same atoms take share one symbol. */
  function symbolOf(character: string): string {
    if (standIns.has(character)) return standIns.get(character) as string;
    const takers = atoms.filter((_, index) => tests[index]?.test(character));
    const isItself = character.charCodeAt(0) < FIRST_STAND_IN;
    const key = JSON.stringify(isItself ? character : takers);
    if (!symbols.has(key)) {
      const code = isItself ? character.charCodeAt(0) : FIRST_STAND_IN + symbols.size;
      symbols.set(key, String.fromCharCode(code));
      for (const atom of takers) taken.set(atom, `${taken.get(atom)}\\x{${code.toString(16)}}`);
    }
    return standIns.set(character, symbols.get(key) as string).get(character) as string;
  }
  for (let code = 0; code < FIRST_STAND_IN; code++) symbolOf(String.fromCharCode(code));
  const beyondAscii = new RegExp('[^\\0-\\x7f]', `g${flags}`);
  const respelt = new Map(texts.map((text) => [text, text.replace(beyondAscii, symbolOf)]));

  const written = tokens.map(({ kind, text }) => {
    if (kind === 'atom') return taken.get(text) ? `[${taken.get(text)}]` : NO_CHARACTER;
    return kind === 'open' ? '(?:' : text;
  });
  const { RE2JS, RE2JSException } = loadLinearEngine();
  try {
    const compiled = RE2JS.compile(written.join(''));
    return (text) => compiled.test(respelt.get(text) as string);
  } catch (error) {
    // It has limits of its own on a pattern's size and depth.
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
}

/** A count that no text is long enough to pass is no limit. */
function within(length: number, repeat: Token): Token {
  const [least, most] = rangeOf(repeat);
  return { ...repeat, text: `{${least},${most >= length ? '' : most}}` };
}
