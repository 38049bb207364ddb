// Merges what the last import wrote (`base`, as an outline), what a file holds (`ours`) and what the source says (`theirs`).
import { canonicalJson, getOwn, isObject, type JsonObject, type Path, setOwn, valueAt } from '../../base/json.js';
import { hasOutline, isEqual, outlineOf } from './outline.js';

/** The base where there is no record. It equals nothing, so each difference is a conflict. */
export const UNKNOWN = Symbol('unknown');

export interface Difference {
  path: Path;
  ours: unknown;
  theirs: unknown;
}

export interface Conflict extends Difference {
  /** Whether an earlier import reported it, and the source has not changed there since. */
  isOld: boolean;
}

export interface Merged<Value = unknown> {
  value: Value;
  /** Where the source's side was taken. */
  taken: Difference[];
  /** Where ours was kept against it. */
  conflicts: Conflict[];
}

export interface Policy {
  /** The conflicts that earlier imports left. */
  open?: Path[];
  /** Whether the source's side wins a conflict. */
  overwrites?(path: Path): boolean;
  /** Makes a conflict of a change that only the source made. */
  refuses?(change: Difference): boolean;
  /** Whether the source's side would lead away from a shared schema that a person has edited. */
  leavesEdits?(change: Difference): boolean;
}

/** Lists whose order means nothing. */
const SETS = new Set(['required', 'enum', 'type', 'toolsets', 'scopes', 'responseHeaders']);
/** Data, of which half of one side and half of the other is neither's. */
const WHOLES = new Set(['default', 'const', 'examples']);
/** Mappings that are left out when they are empty. */
const COLLECTIONS = new Set(['properties', 'pathParams', 'queryParams', 'headers', 'cookies', 'bodyTemplate']);
const KINDS = new Set(['string', 'number', 'boolean', 'array', 'object', 'bearer', 'basic', 'apiKey', 'oauth2']);

export function threeWay(base: unknown, ours: unknown, theirs: unknown, policy: Policy = {}): Merged {
  const taken: Difference[] = [];
  const conflicts: Conflict[] = [];
  const open = new Set(policy.open?.map((path) => JSON.stringify(path)));
  const aboveOpen = new Set(policy.open?.flatMap((path) => path.map((_, at) => JSON.stringify(path.slice(0, at)))));

  function take(change: Difference, value = change.theirs): unknown {
    taken.push(change);
    return value;
  }

  function conflict(change: Difference, isOld = false, kept = change.ours): unknown {
    if (policy.overwrites?.(change.path)) return take(change);
    conflicts.push({ ...change, isOld });
    return kept;
  }

  function merge(base: unknown, ours: unknown, theirs: unknown, path: Path): unknown {
    if (isEqual(ours, theirs)) return ours;
    const change = { path, ours, theirs };
    const isSourceSame = hasOutline(theirs, base);
    const place = JSON.stringify(path);
    if (isSourceSame && open.has(place)) return conflict(change, true);
    if (isSourceSame && !aboveOpen.has(place)) return ours;

    const isLink = Array.isArray(ours) || valueAt(ours, ['$ref']) !== undefined;
    const leavesEdits = () => theirs !== undefined && policy.leavesEdits?.(change);
    if (isLink && !isSourceSame && leavesEdits()) return conflict(change);

    const keyword = path.at(-2) === 'properties' ? '' : String(path.at(-1));
    const isUntouched = hasOutline(ours, base);
    if (!WHOLES.has(keyword)) {
      const other = theirs ?? (COLLECTIONS.has(keyword) && isObject(base) ? {} : undefined);
      if (isObject(ours) && isObject(other) && areOneKind(ours, other)) {
        const merged = mergeMappings(base, ours, other, path);
        return theirs === undefined && Object.keys(merged).length === 0 ? undefined : merged;
      }
      const sides = [base, ours, theirs].map((it) => (keyword === 'required' ? (it ?? []) : it));
      if (sides.every(Array.isArray)) {
        const lists = sides as Lists;
        if (SETS.has(keyword) && !isUntouched) return mergeSets(lists, change);
        const merged = SETS.has(keyword) ? undefined : mergeLists(lists, path, isUntouched);
        if (merged) return merged;
      }
    }
    if (isSourceSame) return ours;
    return isUntouched && !policy.refuses?.(change) && !leavesEdits() ? take(change) : conflict(change);
  }

  function mergeMappings(base: unknown, ours: JsonObject, theirs: JsonObject, path: Path): JsonObject {
    const merged: JsonObject = {};
    const before = (key: string) => (isObject(base) ? getOwn(base, key) : base === undefined ? undefined : UNKNOWN);
    for (const key of new Set([...Object.keys(ours), ...Object.keys(theirs)])) {
      const value = merge(before(key), getOwn(ours, key), getOwn(theirs, key), [...path, key]);
      if (value !== undefined) setOwn<unknown>(merged, key, value);
    }
    // A property that stays out cannot be required. The conflict says that the source wants it.
    const isOut = (name: string) =>
      valueAt(theirs, ['properties', name]) !== undefined &&
      valueAt(merged, ['properties', name]) === undefined &&
      !(Array.isArray(ours.required) && ours.required.includes(name));
    if (Array.isArray(merged.required) && merged.required.some(isOut)) {
      const required = merged.required.filter((name) => !isOut(name));
      conflicts.push({ path: [...path, 'required'], ours: required, theirs: theirs.required, isOld: false });
      if (required.length > 0) merged.required = required;
      else delete merged.required;
    }
    return merged;
  }

  function mergeSets([base, ours, theirs]: Lists, change: Difference): unknown {
    const keyOf = (item: unknown) => canonicalJson(outlineOf(item));
    const keysOf = (list: unknown[]) => new Set(list.map(keyOf));
    const [inBase, inOurs, inTheirs] = [keysOf(base), keysOf(ours), keysOf(theirs)];
    const kept = ours.filter((item) => inTheirs.has(keyOf(item)) || !inBase.has(keyOf(item)));
    const added = theirs.filter((item) => !inBase.has(keyOf(item)) && !inOurs.has(keyOf(item)));
    if (change.path.at(-1) === 'enum') {
      // Whoever took values out chose the ones that may be used, and has not seen the new ones.
      const isNarrowed = [...inBase].some((key) => !inOurs.has(key) && inTheirs.has(key));
      if (kept.length === 0) return conflict(change);
      if (isNarrowed && added.length > 0) return conflict(change, false, kept);
    }
    const merged = [...kept, ...added];
    return isEqual(merged, ours) ? change.ours : take(change, merged.length > 0 ? merged : change.theirs && []);
  }

  /** Pairs the items by what names them, or else by their places. Nothing if neither can be done. */
  function mergeLists(lists: Lists, path: Path, isUntouched: boolean): unknown[] | undefined {
    const [base, ours, theirs] = lists;
    const [inBase, inOurs, inTheirs] = [byIdentity(base), byIdentity(ours), byIdentity(theirs)];
    if (!inBase || !inOurs || !inTheirs) {
      const hasMoved = theirs.some((it, at) => !hasOutline(it, base[at]) && base.some((old) => hasOutline(it, old)));
      if (isUntouched || hasMoved || lists.some(({ length }) => length !== base.length)) return undefined;
      return ours.map((item, index) => merge(base[index], item, theirs[index], [...path, index]));
    }
    const order = [...inTheirs.keys()];
    for (const [index, key] of [...inOurs.keys()].entries()) if (!inTheirs.has(key)) order.splice(index, 0, key);
    return order
      .map((key, index) => merge(inBase.get(key), inOurs.get(key), inTheirs.get(key), [...path, index]))
      .filter((item) => item !== undefined);
  }

  return { value: merge(base, ours, theirs, []), taken, conflicts };
}

type Lists = [base: unknown[], ours: unknown[], theirs: unknown[]];

/** The branches of a union, or the elements of a SOAP body, by what tells them apart. Nothing if two are alike in that. */
function byIdentity(list: unknown[]): Map<string, unknown> | undefined {
  const identityOf = (item: unknown) =>
    JSON.stringify(outlineOf(['$ref', 'name', 'title', 'const', 'type'].map((key) => valueAt(item, [key]))));
  const items = new Map(list.map((item) => [identityOf(item), item]));
  return items.size === list.length && list.every(isObject) ? items : undefined;
}

/** A `maximum` means nothing once a number has become text, nor a password once the sign-in is by token. */
function areOneKind(a: JsonObject, b: JsonObject): boolean {
  const kindsOf = ({ type }: JsonObject) =>
    [type]
      .flat()
      .map((it) => (it === 'integer' ? 'number' : it))
      .filter((it) => KINDS.has(it as string));
  const [first, second] = [kindsOf(a), kindsOf(b)];
  if (first.length > 0 && second.length > 0) return first.some((kind) => second.includes(kind));
  const isIndirect = (it: JsonObject) => ['$ref', 'anyOf', 'oneOf', 'allOf'].some((key) => key in it);
  return first.length === second.length || isIndirect(a) === isIndirect(b);
}
