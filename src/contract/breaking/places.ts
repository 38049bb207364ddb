import type { Path } from '../../base/json.js';
import { showPath } from '../../base/words.js';

export type Side = 'input' | 'output';

export const keyOf = (path: Path): string => JSON.stringify(path);

/** The keys of a path and of every path around it. */
export function keysAround(path: Path): string[] {
  return Array.from({ length: path.length + 1 }, (_, length) => keyOf(path.slice(0, length)));
}

export function placeName(side: Side, path: Path): string {
  return showPath(path).replaceAll('["*"]', '.*').replace(/^\./, '') || `the ${side}`;
}

/** By the length of their paths, and then by name, so that the order of a schema's keys does not matter. */
export function nearestFirst<T extends { path: Path }>(items: T[]): T[] {
  return items
    .map((item) => ({ item, name: placeName('input', item.path) }))
    .sort((a, b) => a.item.path.length - b.item.path.length || (a.name < b.name ? -1 : Number(a.name > b.name)))
    .map(({ item }) => item);
}
