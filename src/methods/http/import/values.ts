// A description is read before it is checked, so any part may be of any type.
import { isObject } from '../../../base/json.js';

export const text = (value: unknown): string | undefined =>
  typeof value === 'string' && value.trim() !== '' ? value : undefined;
export const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const entriesIn = (value: unknown): [string, unknown][] => Object.entries(isObject(value) ? value : {});
