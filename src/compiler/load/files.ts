import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { globSync } from 'tinyglobby';

export const DEFINITION_EXTENSIONS = ['.yaml', '.yml', '.json'];

export const FOLDERS = ['tools', 'prompts'] as const;
type Folder = (typeof FOLDERS)[number];

/** A project's files, by their paths from its root with `/` between folders. */
export interface ProjectFiles {
  /** Their folder, if they are on disk as they are read. */
  root?: string;
  /** Every file under a folder of definitions, by default `tools/`. */
  list(folder?: Folder): string[];
  size(file: string): number;
  read(file: string): Uint8Array;
}

export function filesOnDisk(root: string): ProjectFiles {
  const realRoot = realpathSync(root);
  return {
    root: realRoot,
    list: (folder = 'tools') => globSync(`${folder}/**`, { cwd: root, ignore: '**/node_modules/**' }),
    size: (file) => statSync(join(root, file)).size,
    read(file) {
      // A link or an encoded ".." must not carry a file from elsewhere on the machine into an export.
      const path = realpathSync.native(join(root, file));
      if (!path.startsWith(join(realRoot, sep))) throw new Error('it lies outside the project');
      return readFileSync(path);
    },
  };
}

/** The same files, each listed and read once, so that the steps of one command agree on what they hold. */
export function snapshotOf(files: ProjectFiles): ProjectFiles {
  const lists = new Map<Folder, string[]>();
  const contents = new Map<string, Uint8Array>();
  return {
    root: files.root,
    list: (folder = 'tools') => lists.get(folder) ?? (lists.set(folder, files.list(folder)).get(folder) as string[]),
    size: (file) => contents.get(file)?.length ?? files.size(file),
    read: (file) => contents.get(file) ?? (contents.set(file, files.read(file)).get(file) as Uint8Array),
  };
}

/** Whether a file's name or a folder's under `tools/` or `prompts/` starts with `_` or `.`. */
export const isHidden = (file: string): boolean => /\/[_.]/.test(file);

/** The files under `tools/` with one of `extensions` that are not hidden. */
export function toolFiles(files: ProjectFiles, extensions: readonly string[]): string[] {
  return filesIn(files, 'tools', extensions);
}

export function promptFiles(files: ProjectFiles): string[] {
  return filesIn(files, 'prompts', DEFINITION_EXTENSIONS);
}

function filesIn(files: ProjectFiles, folder: Folder, extensions: readonly string[]): string[] {
  const isWanted = (file: string) => extensions.some((extension) => file.toLowerCase().endsWith(extension));
  return files
    .list(folder)
    .filter((file) => file.startsWith(`${folder}/`) && isWanted(file) && !isHidden(file))
    .sort();
}

export function handlerOf(definition: string): string {
  return definition.replace(/\.\w+$/, '.ts');
}
