// General vocabulary, by which an everyday word finds a vendor's term. Its sources are in scripts/vocabulary.
import { brotliDecompressSync } from 'node:zlib';
import packed from '#vocabulary';
import { baseOf, keyOf } from './keys.js';

export { MAX_PHRASE_WORDS } from './keys.js';

/** A form with an entry of its own, such as `holdings`, is less likely to mean what its base does. */
const BASE_SHARE = 0.8;

type Related = [term: string, weight: number][];

const table = brotliDecompressSync(Buffer.from(packed, 'base64')).toString();
const entries = new Map(table.split('\n').map((line) => line.split(':') as [string, string]));

function read(key: string, share: number): Related {
  return (entries.get(key)?.split(',') ?? []).map((entry) => [entry.slice(1), (share * (Number(entry[0]) + 1)) / 10]);
}

/**
 * What else a search for a word or a phrase may mean, likeliest first, with weights up to 1. It takes a run of `wordsOf`,
 * stop words included. Each term is a stem, or several with a space between them.
 */
export function relatedTo(words: readonly string[]): Related {
  const key = keyOf(words);
  const own = read(key, 1);
  const base = words.length === 1 && baseOf(key, entries);
  if (!base) return own;
  const inherited = read(base, own.length ? BASE_SHARE : 1).filter(([term]) => !own.some(([it]) => it === term));
  return [...own, ...inherited].sort((a, b) => b[1] - a[1]);
}
