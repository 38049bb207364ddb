import { hash, randomBytes } from 'node:crypto';

/** 256 random bits, as text that a URL or a cookie can hold. */
export const newSecret = (): string => randomBytes(32).toString('base64url');

/** A UUID that follows from `text` alone, and has the form of that `version`. */
export function uuidOf(text: string, version: 4 | 8): string {
  return hash('sha256', text).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, `$1-$2-${version}$3-8$4-$5`);
}
