// What a `generate` read and wrote, and with which toolc. While all of that is as it was, another has nothing to do, and
// loads no compiler.
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isStillInstalled, type Stamps, stampInstallation } from './installation.js';
import { DEFINITION_EXTENSIONS, filesOnDisk, promptFiles, toolFiles } from './load/files.js';
import type { Diagnostic } from './load/sources.js';
import { environmentOf } from './surroundings.js';

export interface Outcome {
  tools: number;
  diagnostics: Diagnostic[];
}

export interface Facts {
  /** The contents of each file that was read or written, and nothing for one that must not be there. */
  contents: Map<string, string | Uint8Array | undefined>;
  handlers: string[];
}

/** What the output depends on, besides the text of the project's files. */
export interface Setting {
  project: string;
  installation: Stamps;
}

interface Receipt extends Setting {
  digests: [file: string, digest: string | null][];
  handlers: string[];
  outcome: Outcome;
}

const pathOf = (root: string): string => join(root, 'node_modules/.cache/toolc/generated.json');

/**
 * The outcome of the last run, if it would be this one's too, and otherwise this run's setting. That is taken before
 * compiling, so that a change meanwhile leaves a receipt that does not stand.
 */
export function consultReceipt(root: string): { standing: Outcome } | { setting: Setting } {
  const files = filesOnDisk(root);
  const definitions = [...toolFiles(files, DEFINITION_EXTENSIONS), ...promptFiles(files)];
  const project = hash('sha256', JSON.stringify([environmentOf(root), definitions]));
  const isAsItWas = ([file, digest]: Receipt['digests'][number]) =>
    digest === null ? !existsSync(join(root, file)) : hash('sha256', readFileSync(join(root, file))) === digest;
  let installation: Stamps | undefined;
  try {
    const receipt: Receipt = JSON.parse(readFileSync(pathOf(root), 'utf8'));
    if (isStillInstalled(receipt.installation)) installation = receipt.installation;
    const stands =
      installation &&
      receipt.project === project &&
      receipt.handlers.every((file) => existsSync(join(root, file))) &&
      receipt.digests.every(isAsItWas);
    if (stands) return { standing: receipt.outcome };
  } catch {
    // The receipt, or a file that it names, is missing or cannot be read.
  }
  return { setting: { project, installation: installation ?? stampInstallation() } };
}

/** Without a receipt the next run is only slower, so a folder that cannot be written is no fault. */
export function keepReceipt(root: string, setting: Setting, { contents, handlers }: Facts, outcome: Outcome): void {
  const digests = [...contents].map(([file, data]) => [file, data === undefined ? null : hash('sha256', data)]);
  try {
    mkdirSync(dirname(pathOf(root)), { recursive: true });
    writeFileSync(pathOf(root), JSON.stringify({ ...setting, digests, handlers, outcome }));
  } catch {}
}
