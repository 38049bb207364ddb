// What a `generate` read and wrote, and with which toolc. While all of that is as it was, another has nothing to do, and
// loads no compiler.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readCache, writeCache } from './cache.js';
import { digestOf } from './digest.js';
import { environmentOf } from './environment.js';
import { isStillInstalled, type Stamps, stampInstallation, withLoadedLibraries } from './installation.js';
import { DEFINITION_EXTENSIONS, type ProjectFiles, promptFiles, toolFiles } from './load/files.js';
import type { Diagnostic } from './load/sources.js';

export interface Outcome {
  tools: number;
  diagnostics: Diagnostic[];
}

export interface RunFiles {
  /** The contents of each file that was read or written, and nothing for one that must not be there. */
  contents: Map<string, Uint8Array | undefined>;
  handlers: string[];
  /** The digest of the results that were kept for the next run. */
  results: string;
}

/** What the output depends on, besides the text of the project's files. */
export interface Inputs {
  project: string;
  installation: Stamps;
  /** The digest of the last run's results, if this same toolc made them. */
  results?: string;
}

interface LastRun extends Inputs {
  digests: [file: string, digest: string | null][];
  handlers: string[];
  outcome: Outcome;
}

/**
 * The outcome of the last run, if it would be this one's too, and otherwise this run's inputs. Those are taken before
 * compiling, so that a change meanwhile is seen by the next run.
 */
export function compareWithLastRun(root: string, files: ProjectFiles): { upToDate: Outcome } | { inputs: Inputs } {
  const definitions = [...toolFiles(files, DEFINITION_EXTENSIONS), ...promptFiles(files)];
  const project = digestOf(Buffer.from(JSON.stringify([environmentOf(root), definitions])));
  const last = readCache<LastRun>(root, 'last-run');
  if (!last || !isStillInstalled(last.installation)) return { inputs: { project, installation: stampInstallation() } };
  const isUnchanged = ([file, digest]: LastRun['digests'][number]) => {
    if (digest === null) return !existsSync(join(root, file));
    try {
      // The compiler will want the same bytes if a definition has changed. It reads nothing outside the project.
      return digestOf(file.startsWith('tools/') ? files.read(file) : readFileSync(join(root, file))) === digest;
    } catch {
      return false;
    }
  };
  const isUpToDate =
    last.project === project &&
    last.digests.every(isUnchanged) &&
    last.handlers.every((file) => existsSync(join(root, file)));
  const { outcome, installation, results } = last;
  return isUpToDate ? { upToDate: outcome } : { inputs: { project, installation, results } };
}

export function saveLastRun(root: string, inputs: Inputs, { contents, ...rest }: RunFiles, outcome: Outcome): void {
  const digests = [...contents].map(([file, bytes]) => [file, bytes ? digestOf(bytes) : null]);
  writeCache(root, 'last-run', {
    ...inputs,
    installation: withLoadedLibraries(inputs.installation),
    ...rest,
    digests,
    outcome,
  });
}
