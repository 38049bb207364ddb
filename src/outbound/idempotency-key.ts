import { uuidOf } from '../base/ids.js';
import { SAFE_METHODS } from './messages.js';

/** A key for a service, which tells it nothing of `parts`. It has the form of a random UUID, since some take no other. */
export function derivedKey(...parts: (string | number)[]): string {
  return uuidOf(JSON.stringify(parts), 4);
}

export type KeyFor = (method: string, url: URL) => string | undefined;

/** One call may make several changes. Each gets a key of its own, and the same one if the call is repeated. */
export function keysWithin(callKey: string | undefined): KeyFor {
  const made = new Map<string, number>();
  return (method, { pathname }) => {
    if (callKey === undefined || SAFE_METHODS.includes(method)) return undefined;
    const target = `${method} ${pathname}`;
    const number = (made.get(target) ?? 0) + 1;
    made.set(target, number);
    return derivedKey(callKey, target, number);
  };
}
