import { extname, join, posix } from 'node:path';
import { type BuildFailure, type BuildOptions, build } from 'esbuild';
import type { Findings, Place } from '../../catalog/diagnostics.js';
import type { Sources } from '../load/sources.js';
import { importsFromOutside, isOwn, trackInputs } from './inputs.js';

export interface PageContext {
  root: string;
  sources: Sources;
  findings: Findings;
}

/** The files that become `data:` addresses, by extension. */
export const MEDIA_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.avif': 'image/avif',
  '.svg': 'image/svg+xml',
  '.ico': 'image/x-icon',
  '.mp3': 'audio/mpeg',
  '.mp4': 'video/mp4',
  '.woff': 'font/woff',
  '.woff2': 'font/woff2',
};

export interface Entry {
  kind: 'module' | 'script' | 'style';
  text: string;
  /** What its imports are relative to. */
  file: string;
  /** The element that holds or names it. */
  place: Place;
}

interface Bundle {
  js?: string;
  css?: string;
  /** The source of each of the project's files in it. */
  ownCode?: string[];
}

/** A script or a style sheet with all that it imports. Gives nothing once it has reported why. */
export async function bundle(entry: Entry, context: PageContext): Promise<Bundle> {
  const { root, sources, findings } = context;
  try {
    const { outputFiles = [], metafile } = await build({
      ...optionsFor(entry, root),
      plugins: [trackInputs(root, sources)],
    });
    const inputs = metafile?.inputs ?? {};
    for (const file of importsFromOutside(inputs, root))
      findings.report('app-file', entry.place, file, 'cannot be read: it lies outside the project');
    const imported = Object.keys(inputs).filter((file) => isOwn(file) && file !== entry.file);
    const ownCode = [entry.text, ...imported.map((file) => sources.all.get(file)?.text ?? '')];
    const textOf = (extension: string) => outputFiles.find(({ path }) => path.endsWith(extension))?.text.trim();
    return { js: textOf('.js'), css: textOf('.css'), ownCode };
  } catch (error) {
    const { errors } = error as BuildFailure;
    if (!errors) throw error;
    for (const { text, location } of errors) {
      if (!location || location.file === entry.place.file) {
        findings.report('app-page', entry.place, text);
        continue;
      }
      const { file, line, column } = location;
      const before = (sources.all.get(file)?.text ?? '').split('\n', line - 1);
      const offset = before.reduce((sum, it) => sum + it.length + 1, column);
      findings.report('app-page', { file, path: [], offset }, text);
    }
    return {};
  }
}

function optionsFor({ kind, text, file }: Entry, root: string): BuildOptions {
  const language = (['ts', 'tsx', 'jsx'] as const).find((it) => extname(file) === `.${it}`) ?? 'js';
  return {
    absWorkingDir: root,
    stdin: {
      contents: text,
      resolveDir: join(root, posix.dirname(file)),
      sourcefile: posix.basename(file),
      loader: kind === 'style' ? 'css' : language,
    },
    // A classic script's names are global, and bundling would hide them.
    ...(kind !== 'script' && { bundle: true, format: 'esm' }),
    loader: Object.fromEntries(Object.keys(MEDIA_TYPES).map((extension) => [extension, 'dataurl'])),
    outdir: 'page',
    write: false,
    metafile: true,
    minify: true,
    jsx: 'automatic',
    target: 'es2022',
    logLevel: 'silent',
  };
}
