import type { Path } from './json.js';

/** A value in a definition. Whoever read the file turns this into a line and column, and only when one is needed. */
export interface Place {
  file: string;
  path: Path;
  /** For what has no path, such as a syntax error. */
  offset?: number;
}

export function within(place: Place, ...steps: Path): Place {
  return { file: place.file, path: [...place.path, ...steps] };
}
