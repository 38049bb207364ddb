import { hash } from 'node:crypto';

const digests = new WeakMap<Uint8Array, string>();

/** Several steps ask for the same file's digest, and it is computed once. */
export function digestOf(bytes: Uint8Array): string {
  const digest = digests.get(bytes) ?? hash('sha256', bytes, 'base64');
  digests.set(bytes, digest);
  return digest;
}
