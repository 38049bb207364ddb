import { isObject, type JsonObject, type Path, setOwn, valueAt } from '../base/json.js';
import { excessProblem, findExcess, JsonReadError, MAX_ARGUMENT_DEPTH, parseJson } from '../base/json-text.js';
import { show } from '../base/words.js';
import {
  admits,
  hasScalar,
  isOnlyOpaque,
  kindOf,
  type ObjectForm,
  type Property,
  positionField,
  REST_FIELD,
  type Shape,
  type TupleForm,
} from '../schema/normal-form/shape.js';
import type { Problem } from '../schema/problems.js';
import { chooseForm, sameButForCase } from './choose-form.js';
import { parseExactScalar } from './coerce.js';
import { bareMapOf, isTupleBare, MARK, type Spelling, suffixFor } from './spelling.js';

/**
 * How far a value may differ from plain data: by wire keys alone; also by nulls for what is left out, and by habits
 * that are mended; or, under a key that says so, by being in its strict spelling.
 */
type Mode = 'keys' | 'lenient' | 'strict';

const LEFT_OUT = Symbol('left out');

/** One reading of one call's arguments, whatever their dialect. It leaves what it was given unchanged. */
export class Decoding {
  readonly value: JsonObject;
  /** What could not be read. */
  readonly problems: Problem[] = [];
  /** Whether any key was a wire key. If none was, and the arguments are valid as they came, they were plain. */
  hasWireKeys = false;
  /** Whether any JSON text was parsed, whose depth the request's own limit has not seen. */
  hasText = false;
  /** For each decoded object and array, how the way to each of its members was spelt, where that differs. */
  readonly #spelt: Map<unknown, Map<string | number, Path>> | undefined;
  readonly #isOnWire: boolean;
  readonly #path: (string | number)[] = [];

  constructor(
    root: ObjectForm,
    private readonly spelling: Spelling,
    sent: JsonObject,
    /** For a second reading, after the first gave nothing valid: it keeps spellings, and mends all that it can. */
    private readonly closely?: { fits(shape: Shape, value: unknown): boolean },
  ) {
    this.#spelt = closely ? new Map() : undefined;
    this.#isOnWire = closely !== undefined && hasMarkedKey(sent);
    this.value = this.#object(root, sent, 'lenient', true);
  }

  /** A path in the decoded value, as the caller spelt it. Only a close reading knows. */
  asSpelt(path: Path): Path {
    return path.flatMap((key, depth) => this.#spelt?.get(valueAt(this.value, path.slice(0, depth)))?.get(key) ?? [key]);
  }

  #read(shape: Shape, value: unknown, mode: Mode): unknown {
    if (typeof value === 'string') {
      if (mode === 'strict' && isOnlyOpaque(shape)) return this.#parse(value);
      return mode === 'keys' ? value : this.#mend(shape, value);
    }
    const inner = mode === 'strict' ? 'lenient' : mode;
    if (Array.isArray(value)) {
      const map = mode === 'strict' ? bareMapOf(shape) : undefined;
      if (map) return this.#addEntries({}, map.others, value, []);
      const { list, tuple } = shape;
      if (!list && !tuple) return value;
      return value.map((item, index) => {
        const slot = list?.items ?? tuple?.positions[index] ?? tuple?.rest;
        return slot ? this.#at(index, slot.shape, item, list ? mode : inner) : item;
      });
    }
    if (!isObject(value)) return value;
    if (mode === 'strict') {
      const { boxedJson, boxedTuple } = this.spelling;
      if (isBox(value, boxedJson)) return this.#within(boxedJson, () => this.#parse(value[boxedJson]));
      const fields = isBox(value, boxedTuple) ? value[boxedTuple] : isTupleBare(shape) && value;
      if (shape.tuple && isObject(fields))
        return this.#tuple(shape.tuple, fields, fields === value ? [] : [boxedTuple]);
    }
    const form = chooseForm(shape, value, this.spelling);
    // The keys of a plain map are all data, whatever they look like.
    return form ? this.#object(form, value, inner, mode === 'strict' || form.properties.size > 0) : value;
  }

  #at(key: string | number, shape: Shape, value: unknown, mode: Mode): unknown {
    this.#path.push(key);
    const read = this.#read(shape, value, mode);
    this.#path.pop();
    return read;
  }

  #within<T>(key: string | number, work: () => T): T {
    this.#path.push(key);
    const result = work();
    this.#path.pop();
    return result;
  }

  #object(form: ObjectForm, sent: JsonObject, mode: Mode, readsWireKeys: boolean): JsonObject {
    const { spelling } = this;
    const decoded: JsonObject = {};
    for (const key of Object.keys(sent)) {
      const value = sent[key];
      const property = form.properties.get(key);
      const wire = property || !readsWireKeys ? undefined : spelling.parse(key, form);
      if (property) this.#add(decoded, key, this.#plain(key, property, value, mode), [key]);
      else if (wire) {
        this.hasWireKeys = true;
        const target = form.properties.get(wire.name) as Property;
        const read =
          wire.suffix === 'key'
            ? this.#plain(key, target, value, mode)
            : this.#respelt(key, target, value, wire.suffix === 'json');
        this.#add(decoded, wire.name, read, [key]);
      } else if (readsWireKeys && (key === spelling.otherJson || (key === spelling.otherEntries && form.others))) {
        this.hasWireKeys = true;
        if (value !== null) this.#within(key, () => this.#addOthers(decoded, form, key, value));
      } else {
        const { others } = form;
        this.#add(decoded, key, others ? this.#at(key, others.shape, value, others.isLoose ? 'keys' : mode) : value, [
          key,
        ]);
      }
    }
    // A key that is missing was not spelt at all. A caller who wrote wire keys is told of it as the wire has it.
    for (const [name, { isRequired, shape }] of this.#spelt && this.#isOnWire ? form.properties : []) {
      const suffix = isRequired && !Object.hasOwn(decoded, name) ? suffixFor(shape) : undefined;
      if (suffix) this.#remember(decoded, name, [spelling.keyFor(name, suffix)]);
    }
    return decoded;
  }

  #plain(key: string, { shape, isRequired, isLoose }: Property, value: unknown, mode: Mode): unknown {
    if ((isLoose && !this.closely) || mode === 'keys') return this.#at(key, shape, value, 'keys');
    if (!isRequired && value === null && !admits(shape, 'null')) return LEFT_OUT;
    if (!isRequired && isBox(value, this.spelling.omit) && suffixFor(shape) === undefined) {
      this.hasWireKeys = true;
      return LEFT_OUT;
    }
    return this.#at(key, shape, value, mode);
  }

  #respelt(key: string, { shape, isRequired }: Property, value: unknown, isText: boolean): unknown {
    if (!isRequired && (value === null ? isText || !hasScalar(shape, 'null') : isBox(value, this.spelling.omit)))
      return LEFT_OUT;
    return isText ? this.#within(key, () => this.#parse(value)) : this.#at(key, shape, value, 'strict');
  }

  #addOthers(decoded: JsonObject, form: ObjectForm, key: string, value: unknown): void {
    if (key === this.spelling.otherEntries) {
      if (Array.isArray(value)) this.#addEntries(decoded, form.others as Property, value, [key]);
      else this.#refuse([], 'must be a list of {key, value}');
      return;
    }
    const others = this.#parse(value);
    if (isObject(others))
      for (const name of Object.keys(others)) this.#add(decoded, name, others[name], [key, name], 1);
    else if (others !== undefined) this.#refuse([], 'must be JSON text of an object');
  }

  /** `way` leads from the decoded object to the list, which is where the path now stands. */
  #addEntries(decoded: JsonObject, { shape }: Property, entries: unknown[], way: Path): JsonObject {
    for (const [index, entry] of entries.entries()) {
      if (!isObject(entry) || typeof entry.key !== 'string' || !('value' in entry) || Object.keys(entry).length > 2) {
        this.#refuse([index], 'must be {key, value}, with a string as its key');
      } else if (Object.hasOwn(decoded, entry.key)) this.#refuse([index, 'key'], `repeats the key ${show(entry.key)}`);
      else {
        this.#path.push(index);
        setOwn(decoded, entry.key, this.#at('value', shape, entry.value, 'strict'));
        this.#path.pop();
        if (this.#spelt) this.#remember(decoded, entry.key, [...way, index, 'value']);
      }
    }
    return decoded;
  }

  /** The path now stands `depth` steps along `way`. */
  #add(decoded: JsonObject, name: string, value: unknown, way: Path, depth = 0): void {
    if (value !== LEFT_OUT && Object.hasOwn(decoded, name)) {
      this.#refuse(way.slice(depth), `is a second spelling of ${show(name)}: send only one`);
    } else if (value !== LEFT_OUT) setOwn(decoded, name, value);
    if (way.length > 1 || way[0] !== name) this.#remember(decoded, name, way);
  }

  #remember(decoded: object, key: string | number, way: Path): void {
    this.#spelt?.set(decoded, (this.#spelt.get(decoded) ?? new Map()).set(key, way));
  }

  #tuple({ fields, positions }: TupleForm, sent: JsonObject, way: Path): unknown[] {
    this.#path.push(...way);
    const decoded = this.#object(fields, sent, 'lenient', true);
    const wayTo = (field: string) => this.#spelt?.get(decoded)?.get(field) ?? [field];
    const items: unknown[] = [];
    const take = (item: unknown, steps: Path) => this.#remember(items, items.push(item) - 1, [...way, ...steps]);
    const unread = new Set(Object.keys(decoded));
    while (items.length < positions.length && unread.delete(positionField(items.length))) {
      take(decoded[positionField(items.length)], wayTo(positionField(items.length)));
    }
    const rest = decoded[REST_FIELD];
    if (Array.isArray(rest) && (rest.length === 0 || items.length === positions.length) && unread.delete(REST_FIELD)) {
      for (const [index, item] of rest.entries()) take(item, [...wayTo(REST_FIELD), index]);
    }
    for (const field of unread)
      this.#refuse(
        wayTo(field),
        fields.properties.has(field) ? 'needs every position before it, and rest is a list' : 'is not a position',
      );
    this.#path.length -= way.length;
    return items;
  }

  #parse(text: unknown): unknown {
    // A model that is not held to the schema may send the value itself where its text was asked for.
    if (typeof text !== 'string') return text;
    this.hasText = true;
    try {
      const value = parseJson(text);
      const excess = findExcess(value);
      if (!excess) return value;
      const { path, message, keyword } = excessProblem(excess);
      return this.#refuse(path, message, keyword);
    } catch (error) {
      if (error instanceof JsonReadError) return this.#refuse([], `is JSON text that ${error.flaw}`);
      return this.#refuse([], `must be JSON text, and is not (${(error as Error).message})`);
    }
  }

  /** Mends habits of models, where the text cannot be valid as it stands and has one reading. */
  #mend(shape: Shape, text: string): unknown {
    const forms = shape.scalars.filter((form) => form.type === 'string');
    const mayFit = shape.opaque.has('string') || forms.some((form) => form.values?.includes(text) ?? true);
    if (mayFit && (this.closely?.fits(shape, text) ?? true)) return text;
    const [member, another] = sameButForCase(
      text,
      forms.flatMap((form) => form.values ?? []),
    );
    const scalar = parseExactScalar(text);
    if (scalar !== undefined && admits(shape, kindOf(scalar))) return member === undefined ? scalar : text;
    if (member !== undefined) return another === undefined ? member : text;
    const parsed = /^\s*[[{]/.test(text) && this.#path.length < MAX_ARGUMENT_DEPTH ? parseQuietly(text) : undefined;
    if (parsed === undefined || !admits(shape, kindOf(parsed))) return text;
    return this.#read(shape, this.#parse(text), 'lenient');
  }

  #refuse(steps: Path, message: string, keyword?: string): undefined {
    this.problems.push({ path: [...this.#path, ...steps], message, keyword });
  }
}

function isBox(value: unknown, key: string): value is JsonObject {
  return isObject(value) && Object.hasOwn(value, key) && Object.keys(value).length === 1;
}

/** The arguments themselves may come as their JSON text, where no text means none. */
export function asArguments(sent: unknown): unknown {
  return typeof sent !== 'string' ? sent : sent.trim() === '' ? {} : parseQuietly(sent);
}

function parseQuietly(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function hasMarkedKey(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasMarkedKey);
  if (!isObject(value)) return false;
  for (const key in value) if (key.includes(MARK) || hasMarkedKey(value[key])) return true;
  return false;
}
