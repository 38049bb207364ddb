import { execFileSync } from 'node:child_process';
import { extname } from 'node:path';
import { SetupError } from '../../base/setup-error.js';
import { PROJECT_FILE } from '../../catalog/model.js';
import { FOLDERS, isHidden, type ProjectFiles } from '../../compiler/load/files.js';

type Git = (args: string[], input?: string) => Buffer;

const LINK = '120000';
const SUBMODULE = '160000';

/** `size` is -1 for a file that is not there. */
export function filesAtCommit(root: string, commit: string): ProjectFiles {
  const git: Git = (args, input) => execFileSync('git', args, { cwd: root, input, maxBuffer: 2 ** 30 });
  const names = definitionsAt(commit, git);
  const contents = new Map<string, Buffer | undefined>();

  /** One process for all of them, as one for each would take longer than compiling. */
  function fetch(files: string[]): void {
    const output = git(
      ['cat-file', '--batch', '--follow-symlinks'],
      files.map((file) => `${commit}:./${file}\n`).join(''),
    );
    let at = 0;
    for (const file of files) {
      const start = output.indexOf('\n', at) + 1;
      const [, kind, size] = /(\w+) (\d+)\n$/.exec(output.toString('utf8', at, start)) ?? [];
      contents.set(file, kind === 'blob' ? output.subarray(start, start + Number(size)) : undefined);
      at = size === undefined ? start : start + Number(size) + 1;
    }
  }
  const contentOf = (file: string) => {
    if (!contents.has(file) && !/^\.\.\/|\n/.test(file)) fetch([file]);
    return contents.get(file);
  };
  fetch([PROJECT_FILE, ...names.filter((name) => /^[^\n]*\.(ya?ml|json)$/i.test(name))]);
  return {
    list: (folder = 'tools') => names.filter((name) => name.startsWith(`${folder}/`)),
    size: (file) => contentOf(file)?.length ?? -1,
    read(file) {
      const content = contentOf(file);
      if (content) return content;
      throw Object.assign(new Error('it is not a file in that commit'), {
        code: names.includes(file) ? 'EINVAL' : 'ENOENT',
      });
    },
  };
}

/** The files under `tools/` and `prompts/`, through links to folders as on disk. A tool that was missed would pass for a new one. */
function definitionsAt(commit: string, git: Git): string[] {
  function list(tree: string[], prefix: string, above: string[]): string[] {
    const entries = git(['ls-tree', '-r', '-z', ...tree])
      .toString()
      .split('\0')
      .filter(Boolean);
    return entries.flatMap((entry) => {
      const name = prefix + entry.slice(entry.indexOf('\t') + 1);
      if (name.includes('/node_modules/')) return [];
      // Shared schemas are no tools, and are listed so that they are fetched with the rest.
      if (isHidden(name)) return name;
      if (entry.startsWith(SUBMODULE)) return outOfReach(name, 'a submodule');
      if (!entry.startsWith(LINK)) return name;
      const target = git(['cat-file', '--batch-check', '--follow-symlinks'], `${commit}:./${name}\n`).toString();
      const [id = '', kind] = target.split(' ');
      if (id === 'symlink' && !extname(name)) return outOfReach(name, 'a link out of the repository');
      if (id === 'symlink' || kind === 'blob') return name;
      return kind === 'tree' && !above.includes(id) ? list(['--full-tree', id], `${name}/`, [...above, id]) : [];
    });
  }
  return list([commit, '--', ...FOLDERS], '', []);
}

/** Throws for tools. Under `prompts/`, such a folder may well be another program's. */
function outOfReach(name: string, what: string): [] {
  if (name.startsWith('prompts')) return [];
  throw new SetupError(`${name} is ${what}, so git does not have its files at that ref. Compare with a catalog.json.`);
}
