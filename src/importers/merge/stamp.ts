// An import that changes a file stamps it, and records the stamp. One that the record lacks shows that the record is older.
import { canonicalJson } from '../../base/json.js';
import { digest } from './outline.js';

const STAMP = /# (?<=^\uFEFF?# )Updated by toolc import: (#[\w-]{8})$/m;

export const stampFor = (outline: unknown): string => digest(canonicalJson(outline));

export const stampIn = (text: string | undefined): string | undefined => STAMP.exec(text ?? '')?.[1];

/** JSON has no comments, and stays as it is. */
export function stamped(text: string, stamp: string): string {
  if (/^\s*\{/.test(text)) return text;
  const line = `# Updated by toolc import: ${stamp}`;
  if (STAMP.test(text)) return text.replace(STAMP, line);
  return text.replace(
    /^\uFEFF?(# yaml-language-server.*\r?\n)?/,
    (start) => start + line + (/\r\n?/.exec(text)?.[0] ?? '\n'),
  );
}
