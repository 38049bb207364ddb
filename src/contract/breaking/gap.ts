import { hash } from 'node:crypto';
import { canonicalJson, type Path } from '../../catalog/json.js';
import { ASSERTIONS, type Schema, type SchemaObject } from '../../catalog/schema.js';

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
  /** What the two schemas say there, in full: a demand is shortened, and tells of one side only. */
  identity?: string;
  /** Values that may show it. */
  suspects(): Iterable<unknown>;
}

/** The same gap, as seen from the object or array that holds its place. */
export function inside(gap: Gap, key: string | number, holders: (value: unknown) => Iterable<unknown>): Gap {
  return {
    ...gap,
    path: [key, ...gap.path],
    *suspects() {
      for (const value of gap.suspects()) {
        const held = [...holders(value)];
        // With nothing to hold one value there is nothing to hold the rest, which may be very many.
        if (held.length === 0) return;
        yield* held;
      }
    },
  };
}

export function unsure(gap: Gap): Gap {
  return gap.kind === 'claimed' ? gap : { ...gap, isUnsure: true };
}

const MOST_GAPS = 50;
const MOST_TWINS = 8;

/** Gaps with one place and one demand are one gap, with the suspects of all. */
export function distinct(gaps: Gap[]): Gap[] {
  const groups = new Map<string, Set<Gap>>();
  for (const gap of gaps) {
    const key = JSON.stringify([gap.kind, gap.path, gap.demand]);
    groups.set(key, (groups.get(key) ?? new Set()).add(gap));
  }
  // Those that only warn come last, so that they never crowd out one that fails the check.
  const isMild = (gap: Gap) => gap.isUnsure || ['claimed', 'undecided', 'enum'].includes(gap.kind);
  return [...groups.values()]
    .map(
      ([...group]): Gap =>
        group.length === 1
          ? (group[0] as Gap)
          : {
              ...(group.find((gap) => !gap.isUnsure) ?? (group[0] as Gap)),
              identity: hash('sha256', [...new Set(group.map((gap) => gap.identity))].sort().join()),
              *suspects() {
                for (const gap of group.slice(0, MOST_TWINS)) yield* gap.suspects();
              },
            },
    )
    .sort((a, b) => Number(isMild(a)) - Number(isMild(b)))
    .slice(0, MOST_GAPS);
}

/** What these schemas ask by keywords that hold no schema, whatever their order. */
export function identityOf(...nodes: Schema[]): string {
  const said = ([keyword, value]: [string, unknown]): string[] => {
    if (!ASSERTIONS.has(keyword) || keyword === '$ref') return [];
    if (keyword === 'type' || keyword === 'enum') return [value].flat().map((it) => keyword + canonicalJson(it));
    return keyword === 'const' || typeof value !== 'object' ? [keyword + canonicalJson(value)] : [];
  };
  return nodes
    .flatMap((node) => Object.entries(node).flatMap(said))
    .sort()
    .join();
}
