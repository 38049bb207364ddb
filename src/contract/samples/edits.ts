import { isObject, type JsonObject } from '../../base/json.js';
import type { Validator } from '../../schema/validator.js';
import { take } from './sequences.js';

export function omit(object: JsonObject, name: string): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => key !== name));
}

/** Values that are each one step simpler than `value`. */
export function* simpler(value: unknown): Generator<unknown> {
  if (typeof value === 'string' && value !== '') yield* ['', value.slice(0, value.length >> 1), value.slice(1)];
  else if (typeof value === 'number' && value !== 0) yield* [0, Math.trunc(value / 2)];
  else if (Array.isArray(value)) {
    if (value.length > 0) yield* [value.slice(0, value.length >> 1), value.slice(1)];
    for (const [index, item] of value.slice(0, 3).entries())
      for (const it of simpler(item)) yield value.with(index, it);
  } else if (isObject(value)) {
    for (const name of Object.keys(value)) yield omit(value, name);
    for (const [name, member] of Object.entries(value))
      for (const it of simpler(member)) yield { ...value, [name]: it };
  }
}

/** `value` with `text` in place of one of its strings, if there is one where that leaves it valid. */
export function withText(value: unknown, text: string, validator: Validator): unknown {
  function* replaced(part: unknown): Generator<unknown> {
    if (typeof part === 'string') yield text;
    else if (Array.isArray(part))
      for (const [index, item] of part.entries()) for (const it of replaced(item)) yield part.with(index, it);
    else if (isObject(part))
      for (const [name, member] of Object.entries(part))
        for (const it of replaced(member)) yield { ...part, [name]: it };
  }
  return [...take(replaced(value), 100)].find((candidate) => validator.accepts(candidate));
}
