import { hash } from 'node:crypto';

/** A key for a service, which tells it nothing of `parts`. It has the form of a random UUID, since some take no other. */
export function derivedKey(...parts: (string | number)[]): string {
  return hash('sha256', JSON.stringify(parts)).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}
