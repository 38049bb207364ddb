import { resolve } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { bundledName } from '../../base/package-files.js';
import { pathFrom } from '../../base/paths.js';
import type { Files } from '../emit/index.js';

/** The folder, in a build, of toolc's own code and files. */
export const BUNDLE = 'bundle';

/** By this a build knows the files at the top of its folder that are its own to replace. */
export const SIGNATURE = 'Built by toolc. Do not edit: run `toolc build`.';

export const inBundle = (path: string): string => `${BUNDLE}/${bundledName(path)}`;

export interface Bundle {
  /** By path in the build. */
  files: Files;
  /** Each file of which some code is in them. */
  sources: string[];
  /** The comments that were marked as licences. */
  notices: string[];
}

/** CommonJS that is bundled into a module still requires Node's own modules, and the packages that stay outside. */
export const DEFINE_REQUIRE =
  "import { createRequire as createToolcRequire } from 'node:module'; const require = createToolcRequire(import.meta.url);";

export const FOR_NODE = {
  bundle: true,
  write: false,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  logLevel: 'silent',
} as const;

/** Bundles in memory, as if for the build in `dir`. */
export async function bundle(dir: string, options: BuildOptions & { absWorkingDir: string }): Promise<Bundle> {
  const { outputFiles = [], metafile } = await build({
    ...FOR_NODE,
    metafile: true,
    // Node holds the text for as long as it runs, and at twice the size if one comment has a character beyond Latin-1.
    minifyWhitespace: true,
    legalComments: 'external',
    // An uncaught error prints its line.
    lineLimit: 160,
    sourcemap: 'linked',
    sourcesContent: false,
    ...options,
  });
  const isNotice = ({ path }: { path: string }) => path.endsWith('.LEGAL.txt');
  const outputs = outputFiles.filter((file) => !isNotice(file));
  return {
    files: new Map(outputs.map(({ path, contents }) => [pathFrom(dir, path), Buffer.from(contents)])),
    sources: Object.values(metafile?.outputs ?? {})
      .flatMap(({ inputs }) => Object.entries(inputs))
      .flatMap(([path, { bytesInOutput }]) => (bytesInOutput > 0 ? resolve(options.absWorkingDir, path) : [])),
    notices: outputFiles.filter(isNotice).map(({ text }) => text),
  };
}
