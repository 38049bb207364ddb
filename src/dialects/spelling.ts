import { claimName } from '../base/words.js';
import { isOnlyOpaque, mapOf, type ObjectForm, type Shape } from '../schema/normal-form/shape.js';

/**
 * How a key's value is written. `key` only renames; `json` is JSON text; and under the other three, which differ only
 * as a hint to the model, the value is in its strict spelling.
 */
const SUFFIXES = ['key', 'json', 'entries', 'tuple', 'value'] as const;
export type Suffix = (typeof SUFFIXES)[number];

interface WireKey {
  name: string;
  suffix: Suffix;
}

/** Every wire key holds this, so arguments without it need no closer look. */
export const MARK = '__';
const MAX_KEY_LENGTH = 64;

/** One tool's wire keys: a stem for each declared name, and a suffix that no declared name bears. */
export class Spelling {
  /** Hold an object's keys beyond its properties: as a list of entries, or as JSON text. */
  readonly otherEntries: string;
  readonly otherJson: string;
  /** The only key of an object that stands for a value which a sibling in its union could be taken for. */
  readonly boxedJson: string;
  readonly boxedTuple: string;
  /** The only key of an object that stands for "left out" where null is a value. */
  readonly omit: string;
  readonly #separator: string;
  readonly #stems = new Map<string, string>();
  readonly #names = new Map<string, string>();
  /** Only real wire keys are kept, so a caller cannot make it grow without end. */
  readonly #parsed = new Map<string, WireKey>();

  constructor(declared: ReadonlySet<string>) {
    let separator = MARK;
    const isBorne = () => [...declared].some((name) => SUFFIXES.some((suffix) => name.endsWith(separator + suffix)));
    for (let number = 2; isBorne(); number++) separator = `${MARK}${number}_`;
    this.#separator = separator;

    const room = MAX_KEY_LENGTH - separator.length - 'entries'.length;
    const isOwnStem = (name: string) => /^[A-Za-z_]\w*$/.test(name) && name.length <= room;
    const taken = new Set([...declared].filter(isOwnStem));
    for (const name of declared) {
      const letters = () => name.normalize('NFKD').replace(/\p{M}/gu, '').replace(/\W+/g, '_').replace(/^_|_$/g, '');
      const stem = isOwnStem(name)
        ? name
        : claimName(
            letters()
              .replace(/^(?![A-Za-z])/, 'x')
              .slice(0, room - 6),
            taken,
            '_',
          );
      this.#stems.set(name, stem);
      this.#names.set(stem, name);
    }
    const [other, boxed, omit] = ['other', 'boxed', 'omit'].map((word) => claimName(word, taken) + separator);
    [this.otherEntries, this.otherJson] = [`${other}entries`, `${other}json`];
    [this.boxedJson, this.boxedTuple] = [`${boxed}json`, `${boxed}tuple`];
    this.omit = `${omit}value`;
  }

  keyFor(name: string, suffix: Suffix): string {
    return this.#stems.get(name) + this.#separator + suffix;
  }

  /** The property of `form` that a wire key stands for. */
  parse(key: string, form: ObjectForm): WireKey | undefined {
    const wire = this.#parsed.get(key) ?? this.#parse(key);
    return wire && form.properties.has(wire.name) ? wire : undefined;
  }

  #parse(key: string): WireKey | undefined {
    const suffix = key.includes(MARK) ? SUFFIXES.find((it) => key.endsWith(this.#separator + it)) : undefined;
    const name = suffix && this.#names.get(key.slice(0, -(this.#separator + suffix).length));
    if (!suffix || name === undefined) return undefined;
    this.#parsed.set(key, { name, suffix });
    return { name, suffix };
  }
}

/** A map is written as a bare list of entries, unless a real list could stand in its place. */
export function bareMapOf(shape: Shape): ReturnType<typeof mapOf> {
  return shape.list ? undefined : mapOf(shape);
}

/** A tuple is written as a bare object, unless a real object could stand in its place. */
export function isTupleBare(shape: Shape): boolean {
  return shape.objects.length === 0 || bareMapOf(shape) !== undefined;
}

/**
 * The suffix that a property of this shape needs on a strict wire. It needs none unless its strict spelling could be
 * taken for plain data. An object that lists properties needs none for what is inside it, since its own keys say so.
 */
export function suffixFor(shape: Shape): Suffix | undefined {
  if (isOnlyOpaque(shape)) return 'json';
  const nested = new Set([shape]);
  for (const { opaque, tuple, list, objects } of nested) {
    if (opaque.size > 0 || tuple || objects.some((form) => form.others && form.properties.size === 0)) {
      return bareMapOf(shape) && !shape.tuple ? 'entries' : shape.tuple ? 'tuple' : 'value';
    }
    if (list) nested.add(list.items.shape);
  }
  return undefined;
}
