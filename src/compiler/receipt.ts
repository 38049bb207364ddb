// What a `generate` read and wrote. While all of that is as it was, another has nothing to do, and loads no compiler.
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { VERSION } from '../base/version.js';
import { DEFINITION_EXTENSIONS, filesOnDisk, toolFiles } from './load/files.js';
import type { Diagnostic } from './load/sources.js';
import { surroundingsOf } from './surroundings.js';

export interface Outcome {
  tools: number;
  diagnostics: Diagnostic[];
}

export interface Facts {
  /** The text of each file that was read or written, and nothing for one that must not be there. */
  texts: Map<string, string | Buffer | undefined>;
  handlers: string[];
}

interface Receipt {
  setting: string;
  digests: [file: string, digest: string | null][];
  handlers: string[];
  outcome: Outcome;
}

const pathOf = (root: string): string => join(root, 'node_modules/.cache/toolc/generated.json');

/** All else that the output depends on. The time of this module's file tells one build of toolc from another. */
export function settingOf(root: string): string {
  const definitions = toolFiles(filesOnDisk(root), DEFINITION_EXTENSIONS);
  return hash(
    'sha256',
    JSON.stringify([VERSION, statSync(new URL(import.meta.url)).ctimeMs, surroundingsOf(root), definitions]),
  );
}

/** The outcome of the last run, if it would be this one's too. */
export function standingOutcome(root: string, setting: string): Outcome | undefined {
  const files = filesOnDisk(root);
  const utf8 = new TextDecoder('utf-8', { fatal: true });
  const isAsItWas = ([file, digest]: Receipt['digests'][number]) =>
    digest === null ? !existsSync(join(root, file)) : hash('sha256', utf8.decode(files.read(file))) === digest;
  try {
    const receipt: Receipt = JSON.parse(readFileSync(pathOf(root), 'utf8'));
    const stands =
      receipt.setting === setting &&
      receipt.handlers.every((file) => existsSync(join(root, file))) &&
      receipt.digests.every(isAsItWas);
    return stands ? receipt.outcome : undefined;
  } catch {
    return undefined;
  }
}

/** Without a receipt the next run is only slower, so a folder that cannot be written is no fault. */
export function keepReceipt(root: string, setting: string, { texts, handlers }: Facts, outcome: Outcome): void {
  const digests = [...texts].map(([file, text]) => [file, text === undefined ? null : hash('sha256', text)]);
  try {
    mkdirSync(dirname(pathOf(root)), { recursive: true });
    writeFileSync(pathOf(root), JSON.stringify({ setting, digests, handlers, outcome }));
  } catch {}
}
