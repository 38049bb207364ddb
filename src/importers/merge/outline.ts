import { hash } from 'node:crypto';
import { getOwn, isObject, mapValues } from '../../base/json.js';

const MAX_KEPT_LENGTH = 24;

export const digest = (text: string): string => `#${hash('sha256', text, 'base64url').slice(0, 8)}`;

const outlineOfText = (text: string): string => (text.length > MAX_KEPT_LENGTH ? digest(text) : text);

/** A value with a digest in place of each long text. A merge asks only whether something changed, and this is enough to tell. */
export function outlineOf<T>(value: T): T {
  if (typeof value === 'string') return outlineOfText(value) as T;
  if (Array.isArray(value)) return value.map(outlineOf) as T;
  return isObject(value) ? (mapValues(value, outlineOf) as T) : value;
}

function isAlike(a: unknown, b: unknown, read: (text: string) => string): boolean {
  if (a === b) return true;
  if (typeof b === 'string') return a === read(b);
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => isAlike(item, b[index], read));
  if (!isObject(a) || !isObject(b)) return false;
  return (
    Object.keys(a).every((key) => isAlike(a[key], getOwn(b, key), read)) &&
    Object.keys(b).every((key) => b[key] === undefined || Object.hasOwn(a, key))
  );
}

/** Whatever the order of their keys. */
export const isEqual = (a: unknown, b: unknown): boolean => isAlike(a, b, (text) => text);

export const hasOutline = (value: unknown, outline: unknown): boolean => isAlike(outline, value, outlineOfText);
