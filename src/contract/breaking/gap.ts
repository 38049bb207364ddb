import type { Path } from '../../catalog/json.js';
import type { SchemaObject } from '../../catalog/schema.js';

/**
 * `claimed` is a key that one schema let hold anything and the other constrains. `undecided` is a demand that could
 * not be proved to hold, and might.
 */
export type GapKind =
  'required' | 'key' | 'type' | 'null' | 'enum' | 'bound' | 'pattern' | 'format' | 'claimed' | 'undecided';

/** A demand of one schema that values of another are not sure to meet. */
export interface Gap {
  kind: GapKind;
  /** In the value. `0` stands for any item of a list, and `*` for any further key. */
  path: Path;
  /** To follow "must". */
  demand: string;
  /** Where the demand is written, and the schema that falls short of it. */
  demanding?: SchemaObject;
  lacking?: SchemaObject;
  /** Whether something else in the schema may make up for it, so that only a witness settles it. */
  isUnsure?: boolean;
  /** Values that may show it. */
  suspects(): Iterable<unknown>;
}

/** The same gap, as seen from the object or array that holds its place. */
export function inside(gap: Gap, key: string | number, holders: (value: unknown) => Iterable<unknown>): Gap {
  return {
    ...gap,
    path: [key, ...gap.path],
    *suspects() {
      for (const value of gap.suspects()) yield* holders(value);
    },
  };
}
