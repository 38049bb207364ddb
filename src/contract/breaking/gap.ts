import { hash } from 'node:crypto';
import { canonicalJson, type Path } from '../../base/json.js';
import { ASSERTIONS, type Schema, type SchemaObject } from '../../schema/schema.js';
import { nearestFirst } from './places.js';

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
  /** Whether the demand is on the value as a whole, as a union's is, so that `identity` does not tell all. */
  isWhole?: boolean;
  /** The reference around it that leads to another schema than it did. The same gap behind two of them is two. */
  via?: string;
  /** Set where this stands for all the gaps of a part. */
  part?: Part;
  /** Values that may show it. */
  suspects(): Iterable<unknown>;
}

type Hold = (values: Iterable<unknown>) => Iterable<unknown>;

/** A part of a schema that falls short. It may be reached by endless paths, and is opened once. */
interface Part {
  id: string;
  gaps(): Gap[];
  /** Puts values of the part into values of the whole. */
  hold: Hold;
}

function beneath(gap: Gap, path: Path, hold: Hold): Gap {
  const { part } = gap;
  return {
    ...gap,
    path: [...path, ...gap.path],
    part: part && { ...part, hold: (values) => hold(part.hold(values)) },
    suspects: () => hold(gap.suspects()),
  };
}

/** The same gap, as seen from the object or array that holds its place. */
export function inside(gap: Gap, key: string | number, holders: (value: unknown) => Iterable<unknown>): Gap {
  return beneath(gap, [key], function* (values) {
    for (const value of values) {
      const held = [...holders(value)];
      // With nothing to hold one value there is nothing to hold the rest, which may be very many.
      if (held.length === 0) return;
      yield* held;
    }
  });
}

/** Every gap that these stand for, each at its shortest path. */
export function unfold(gaps: Gap[]): Gap[] {
  const found: Gap[] = [];
  const opened = new Set<string>();
  for (let level = gaps; level.length > 0; ) {
    level = nearestFirst(level).flatMap((gap) => {
      const { part, path, isUnsure, via } = gap;
      const key = JSON.stringify([part?.id, path.at(-1), isUnsure, via]);
      if (!part) found.push(gap);
      if (!part || opened.has(key)) return [];
      opened.add(key);
      return part.gaps().map((it) => beneath({ ...(isUnsure ? unsure(it) : it), via: it.via ?? via }, path, part.hold));
    });
  }
  return distinct(found);
}

export function unsure(gap: Gap): Gap {
  return gap.kind === 'claimed' ? gap : { ...gap, isUnsure: true };
}

const MAX_TWINS = 8;

/** Gaps with one place and one demand are one gap, with the suspects of all. */
export function distinct(gaps: Gap[]): Gap[] {
  const groups = new Map<string, Set<Gap>>();
  for (const gap of gaps) {
    const key = JSON.stringify([gap.kind, gap.path, gap.demand, gap.part?.id]);
    groups.set(key, (groups.get(key) ?? new Set()).add(gap));
  }
  return [...groups.values()].map(
    ([...group]): Gap =>
      group.length === 1
        ? (group[0] as Gap)
        : {
            ...(group.find((gap) => !gap.isUnsure) ?? (group[0] as Gap)),
            identity: hash('sha256', [...new Set(group.map((gap) => gap.identity))].sort().join()),
            *suspects() {
              for (const gap of group.slice(0, MAX_TWINS)) yield* gap.suspects();
            },
          },
  );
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
