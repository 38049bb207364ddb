import type { Path } from '../../catalog/json.js';
import { showPath } from '../../catalog/words.js';

export type Side = 'input' | 'output';

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((key, index) => key === path[index]);
}

export function placeName(side: Side, path: Path): string {
  return showPath(path).replaceAll('["*"]', '.*').replace(/^\./, '') || `the ${side}`;
}
