// The fields that a schema and a draft make. The page and the call are both written from them, so the two agree.
import { getOwn, type Path } from '../../../../base/json.js';
import type { Entry } from './draft.js';
import { membersOf, shapeOfItem } from './members.js';
import { Shapes } from './shapes.js';
import { type Shape, stated, type Variant } from './variant.js';

/** How many levels of required objects start open. A schema may require itself. */
const OPEN_LEVELS = 3;

/** For a value that came as JSON, and for which its place has no variant. */
export const FALLBACK_VARIANTS: Variant[] = new Shapes({})
  .of([])
  .variants.map((it) => ({ ...it, label: `${it.label} (not in the schema)` }));

export interface Field {
  /** Its key or index in the arguments. */
  name: string | number;
  /** Its place on the page: the names of listed keys, and the numbers of rows. */
  path: Path;
  /** Its name for a person, such as `tags 2`. */
  title: string;
  /** An `item` or a `row`, which is a key that the person names, cannot be left out: it is removed. */
  role: 'root' | 'required' | 'optional' | 'item' | 'row';
  shape: Shape;
  variants: Variant[];
  variant: Variant;
  entry: Entry;
  /** Whether it is sent. */
  isSet: boolean;
  children: Field[];
  /** What another item or row would hold, if there may be one. */
  next?: Shape;
  /** The root's entry once this one is replaced, or removed. */
  replace(entry: Entry | undefined, key?: string): Entry;
}

type Place = Pick<Field, 'name' | 'path' | 'title' | 'role' | 'shape' | 'replace'>;

export const isRow = ({ role }: Pick<Field, 'role'>): boolean => role === 'item' || role === 'row';

/** `path` tells a second form on a page from the first. */
export function fieldsOf(shapes: Shapes, entry = startOf(shapes, shapes.root.variants[0]), path: Path = []): Field {
  const place = { name: '', path, title: 'arguments', role: 'root', shape: shapes.root } as const;
  return fieldAt(shapes, { ...place, replace: (it) => it ?? {} }, entry);
}

function holds({ type, choices }: Variant, entry: Entry): boolean {
  if (type === 'choice') return entry.choice !== undefined && choices.has(entry.choice);
  if (type === 'number') return Boolean(entry.text?.trim());
  return { string: entry.text, array: entry.items, object: entry.fields }[type] !== undefined;
}

function fieldAt(shapes: Shapes, place: Place, given: Entry = {}): Field {
  const own = place.shape.variants;
  const strays = FALLBACK_VARIANTS.filter((it) => own.length === 0 || it.label === given.variant);
  const variants = [...own, ...strays];
  const variant = (variants.find((it) => it.label === given.variant) ??
    variants.find((it) => holds(it, given)) ??
    variants[0]) as Variant;
  const entry = { ...given, variant: variant.label };
  const isSet = place.role === 'root' || isRow(place) || holds(variant, entry);
  const field: Field = { ...place, variants, variant, entry, isSet, children: [] };
  if (variant.type === 'array') return { ...field, ...itemsOf(shapes, field) };
  return variant.type === 'object' ? { ...field, ...keysOf(shapes, field) } : field;
}

function itemsOf(shapes: Shapes, { path, title, role, variant, entry, replace }: Field) {
  const { items = [] } = entry;
  const children = items.map((item, index) => {
    const place = { name: index, path: [...path, index], title: `${title} ${index + 1}`, role: 'item' } as const;
    const replaceItem = (it?: Entry) => {
      const left = it ? items.with(index, it) : items.toSpliced(index, 1);
      // An empty list often clears something, so it is sent only when asked for.
      return replace({ ...entry, items: left.length === 0 && role === 'optional' ? undefined : left });
    };
    return fieldAt(shapes, { ...place, shape: shapeOfItem(shapes, variant, index), replace: replaceItem }, item);
  });
  const next = shapeOfItem(shapes, variant, items.length);
  const hasRoom = next.variants.length > 0 && items.length < Math.min(...stated<number>(variant, 'maxItems'));
  return { children, next: hasRoom ? next : undefined };
}

function keysOf(shapes: Shapes, { path, title, role, variant, entry, isSet, replace }: Field) {
  const { listed, required, others } = membersOf(shapes, variant);
  const { fields = {}, rows = [] } = entry;
  const next = others.variants.length > 0 ? others : undefined;
  if (!isSet) return { children: [], next: listed.size > 0 ? undefined : next };

  const named = [...listed].map(([name, shape]) => {
    const place = {
      name,
      path: [...path, name],
      title: name,
      role: required.has(name) ? 'required' : 'optional',
    } as const;
    const replaceField = (it?: Entry) => replace({ ...entry, fields: { ...fields, [name]: it } });
    return fieldAt(shapes, { ...place, shape, replace: replaceField }, getOwn(fields, name));
  });
  const added = rows.map(({ key, value }, index) => {
    const place = { name: key, path: [...path, index], title: `${title} ${index + 1}`, role: 'row' } as const;
    const replaceRow = (it?: Entry, renamed = key) => {
      const left = it ? rows.with(index, { key: renamed, value: it }) : rows.toSpliced(index, 1);
      const isGone = left.length + listed.size === 0 && role === 'optional';
      return replace({ ...entry, fields: isGone ? undefined : fields, rows: left });
    };
    return fieldAt(shapes, { ...place, shape: others, replace: replaceRow }, value);
  });
  return { children: [...named, ...added], next };
}

/** A variant's entry when it is chosen or added: all that leaves no choice is filled in, and the rest of `before` stays. */
export function startOf(shapes: Shapes, variant: Variant | undefined, before: Entry = {}, level = 0): Entry {
  const entry = { ...before, variant: variant?.label };
  if (variant?.choices.size === 1) return { ...entry, choice: [...variant.choices.keys()][0] };
  if (level > OPEN_LEVELS) return entry;
  const inner = ({ variants }: Shape, kept?: Entry) =>
    variants.length === 1 ? startOf(shapes, variants[0], kept, level + 1) : kept;
  if (variant?.type === 'array') {
    const length = Math.max(0, ...stated<Shape[]>(variant, 'prefixItems').map((it) => it.length));
    const tuple = Array.from({ length }, (_, index) => inner(shapeOfItem(shapes, variant, index)) ?? {});
    return { ...entry, items: before.items ?? tuple };
  }
  if (variant?.type !== 'object') return entry;
  const { listed, required } = membersOf(shapes, variant);
  const started = [...listed]
    .filter(([name]) => required.has(name))
    .map(([name, shape]) => [name, inner(shape, getOwn(before.fields, name))]);
  return { ...entry, fields: { ...before.fields, ...Object.fromEntries(started) } };
}

/** The field's entry with one more item or row. */
export function withRow(shapes: Shapes, { variant, entry, next }: Field): Entry {
  const value = startOf(shapes, next?.variants[0]);
  if (variant.type === 'array') return { ...entry, items: [...(entry.items ?? []), value] };
  return { ...entry, fields: entry.fields ?? {}, rows: [...(entry.rows ?? []), { key: '', value }] };
}
