// Turns a program's value into JSON's values, or says where it cannot: `JSON.stringify` alone writes `null` or `{}` for
// much that it does not know. This file imports nothing and uses nothing of Node, since the sandbox of `code` runs it too.

export const MAX_RESULT_DEPTH = 500;
export const MAX_RESULT_BYTES = 16 * 2 ** 20;

/** A value that cannot be sent as it is. The message completes a sentence about the place at `path`. */
export class JsonWriteError extends Error {
  readonly path: (string | number)[] = [];

  constructor(
    readonly kind: 'value' | 'size' | 'depth',
    message: string,
  ) {
    super(message);
  }

  /** Holds keys of the value, which may be text from outside. */
  describe(whole: string): string {
    const steps = this.kind === 'value' ? this.path : [];
    const step = (key: string | number) =>
      typeof key === 'string' && /^[\w$]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
    return `${whole}${steps.map(step).join('')} ${this.message}`;
  }
}

export const tooLarge = () => new JsonWriteError('size', `is larger than ${MAX_RESULT_BYTES / 2 ** 20} MB`);
export const tooDeep = () =>
  new JsonWriteError('depth', `is nested deeper than ${MAX_RESULT_DEPTH} levels, or holds itself`);
const notJson = (what: string) => new JsonWriteError('value', `is ${what}, which JSON cannot hold`);

type Members = Record<PropertyKey, unknown>;

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

/** One level of a value as JSON has it: a scalar, a list, an object whose own keys count, or else a `JsonWriteError`. */
export function jsonFormOf(given: unknown): unknown {
  const toJSON = given && (typeof given === 'object' || typeof given === 'bigint') && (given as Members).toJSON;
  if (typeof toJSON !== 'function' || ArrayBuffer.isView(given)) return ownForm(given);
  const isInvalidDate = tagOf(given) === 'Date' && Number.isNaN(Number(given));
  return isInvalidDate ? notJson('an invalid Date') : ownForm(toJSON.call(given));
}

function ownForm(value: unknown): unknown {
  switch (typeof value) {
    case 'number':
      return Number.isFinite(value) ? value : notJson(String(value));
    case 'bigint':
      return String(value);
    case 'function':
    case 'symbol':
      return notJson(`a ${typeof value}`);
    case 'object':
      if (value === null || Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) return value;
      return value instanceof JsonWriteError ? value : instanceForm(value);
    default:
      return value;
  }
}

function instanceForm(value: object): unknown {
  const tag = tagOf(value);
  if (/^(Number|String|Boolean|BigInt)$/.test(tag)) return ownForm(value.valueOf());
  if (tag === 'Date') return jsonFormOf(value);
  if (tag === 'Set') return [...(value as Set<unknown>)];
  if (tag === 'Map') return mapForm(value as Map<unknown, unknown>);
  if (ArrayBuffer.isView(value) && tag !== 'DataView') {
    // Only Node's Buffer has a toJSON.
    const isBuffer = 'toJSON' in value;
    if ((value as Uint8Array).length * (isBuffer ? 4 / 3 : 2) > MAX_RESULT_BYTES) return tooLarge();
    return isBuffer ? (value as Buffer).toString('base64') : [...(value as Uint8Array)];
  }
  const members = value as Members;
  if (tag === 'Error' || value instanceof Error) return notJson('an Error');
  if (typeof members.then === 'function') return notJson('a promise');
  if (typeof (members.pipe ?? members.pipeTo) === 'function') return notJson('a stream');
  const fields = Object.entries(value);
  const { hasMembers, hasPrivateFields } = classOf(Object.getPrototypeOf(value));
  const isBuiltIn = tag !== 'Object' && tag !== 'Module';
  if (hasPrivateFields || (fields.length === 0 && (isBuiltIn || hasMembers)))
    return notJson(`an instance of ${value.constructor?.name || tag} with hidden state`);
  // A function in an instance's field is one of its methods.
  return Object.fromEntries(fields.filter(([, field]) => typeof field !== 'function'));
}

function mapForm(map: Map<unknown, unknown>): unknown {
  if ([...map.keys()].every((key) => /^(string|number|bigint|boolean)$/.test(typeof key))) {
    const object = Object.fromEntries(map);
    if (Object.keys(object).length === map.size) return object;
  }
  return notJson('a Map whose keys are not distinct texts');
}

interface Class {
  hasMembers: boolean;
  hasPrivateFields: boolean;
}

/** Nothing but its source tells that a class has private fields. Compilers turn them into calls for older runtimes. */
const PRIVATE_FIELD = /\bthis\.#[\w$]+(?![\w$(])|\b__(classPrivateFieldGet|privateGet)\(/;
const classes = new WeakMap<object, Class>();

function classOf(prototype: object | null): Class {
  // The last of a chain is what all objects have, in this realm or another.
  const parent: object | null = prototype && Object.getPrototypeOf(prototype);
  if (!prototype || !parent) return { hasMembers: false, hasPrivateFields: false };
  let known = classes.get(prototype);
  if (!known) {
    const inherited = classOf(parent);
    const source = typeof prototype.constructor === 'function' ? String(prototype.constructor) : '';
    known = {
      hasMembers: inherited.hasMembers || Reflect.ownKeys(prototype).some((key) => key !== 'constructor'),
      hasPrivateFields: inherited.hasPrivateFields || PRIVATE_FIELD.test(source),
    };
    classes.set(prototype, known);
  }
  return known;
}

/**
 * What a reader of the value's JSON would get. Most values are that already, and are not copied. Throws a `JsonWriteError`,
 * and for a value that is far too large it does so before any text is made.
 */
export function toJsonData(root: unknown): unknown {
  return convert(root, MAX_RESULT_DEPTH, { left: MAX_RESULT_BYTES }) ?? null;
}

/** How many characters the value may still take. */
interface Room {
  left: number;
}

function convert(given: unknown, levels: number, room: Room): unknown {
  const value = typeof given === 'string' ? given : jsonFormOf(given);
  room.left -= typeof value === 'string' ? value.length + 2 : 2;
  if (room.left < 0) throw tooLarge();
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof JsonWriteError) throw value;
  if (levels === 0) throw tooDeep();
  return Array.isArray(value)
    ? convertItems(value, levels - 1, room)
    : convertMembers(value as Members, levels - 1, room);
}

function convertAt(at: string | number, given: unknown, levels: number, room: Room): unknown {
  try {
    return convert(given, levels, room);
  } catch (error) {
    if (error instanceof JsonWriteError) error.path.unshift(at);
    throw error;
  }
}

function convertItems(list: unknown[], levels: number, room: Room): unknown[] {
  let copy: unknown[] | undefined = 'toJSON' in list ? [] : undefined;
  for (let index = 0; index < list.length; index++) {
    const given = list[index];
    const item = convertAt(index, given, levels, room) ?? null;
    if (item !== given) copy ??= list.slice(0, index);
    copy?.push(item);
  }
  return copy ?? list;
}

function convertMembers(object: Members, levels: number, room: Room): Members {
  let copy: Members | undefined;
  let count = 0;
  for (const key in object) {
    const given = object[key];
    // What a toJSON gives may be a copy of its object, with that method.
    const member = key === 'toJSON' && typeof given === 'function' ? undefined : convertAt(key, given, levels, room);
    count++;
    if (member !== undefined) room.left -= key.length + 3;
    if (member === given && member !== undefined) continue;
    // Spreading keeps `__proto__` as an own key, which assignment then finds first.
    copy ??= { ...object };
    if (member === undefined) delete copy[key];
    else copy[key] = member;
  }
  if (count === 0 && (Symbol.iterator in object || Symbol.asyncIterator in object)) throw notJson('an iterator');
  // A key that is not enumerable is not sent, so a check of the result must not see it.
  return copy ?? (count === Object.getOwnPropertyNames(object).length ? object : { ...object });
}
