import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { checkKeywords } from '../../catalog/checks/keywords.js';
import { Findings } from '../../catalog/diagnostics.js';
import { isObject } from '../../catalog/json.js';
import { type Catalog, openCatalog, PROJECT_FILE, type Tool } from '../../catalog/model.js';
import { SetupError } from '../../catalog/setup-error.js';
import { show } from '../../catalog/words.js';
import type { ProjectFiles } from '../../compiler/load/files.js';
import { loadProject } from '../../compiler/load/project.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function catalogInFile(path: string): Catalog {
  try {
    const catalog = openCatalog(JSON.parse(utf8.decode(readFileSync(path))));
    const lacking = lackingPart(catalog);
    if (lacking) throw new Error(`Its "${lacking}" is missing or damaged.`);
    return catalog;
  } catch (error) {
    throw new SetupError(
      `${path} cannot be read as a catalog.json that "toolc generate" wrote. ${(error as Error).message}\nRun "toolc generate" on the older project, or compare with a git ref.`,
    );
  }
}

function isSchema(value: unknown): boolean {
  const findings = new Findings();
  checkKeywords(value, { file: '', path: [] }, findings);
  return !findings.all.some(({ code }) => code === 'invalid-schema');
}

function lackingPart(catalog: Catalog): string | undefined {
  const isWhole = (tool: Tool) =>
    isObject(tool) &&
    typeof tool.name === 'string' &&
    tool.class &&
    tool.scopes &&
    Array.isArray(tool.toolsets) &&
    isObject(tool.input) &&
    [tool.input, tool.output ?? true].every(isSchema);
  if (!Array.isArray(catalog.tools) || !catalog.tools.every(isWhole)) return 'tools';
  if (!isObject(catalog.schemas) || !Object.values(catalog.schemas).every(isSchema)) return 'schemas';
  return (['scopes', 'presets', 'roles', 'toolsets', 'mcp'] as const).find((key) => !isObject(catalog[key]));
}

/** Compiles the project as it was at a git ref, from git's objects: nothing is checked out, and nothing of it is run. */
export function catalogAtRef(root: string, ref: string): Catalog {
  const files = filesAtCommit(root, commitOf(root, ref));
  if (files.size(PROJECT_FILE) < 0) {
    throw new SetupError(
      `At ${ref} this folder has no ${PROJECT_FILE}. Compare with a ref that has the project, or with a catalog.json. For a project's first commit there is nothing to break.`,
    );
  }
  const { catalog, findings, sources } = loadProject(files);
  if (catalog) return catalog;
  const first = sources.diagnose(findings.all).find(({ severity }) => severity === 'error');
  throw new SetupError(
    `The project at ${ref} does not compile (${first?.file}:${first?.line}: ${first?.message}). Compare with another ref, or with that ref's catalog.json.`,
  );
}

function commitOf(root: string, ref: string): string {
  const git = (...args: string[]) => spawnSync('git', ['rev-parse', ...args], { cwd: root, encoding: 'utf8' });
  const found = git('--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
  if (found.status === 0) return found.stdout.trim();
  if (found.error) throw new SetupError('git cannot be run. Install it, or compare with a catalog.json.');
  const shallow = git('--is-shallow-repository');
  if (shallow.status !== 0)
    throw new SetupError(
      `${show(ref)} is not a file, and git says: ${shallow.stderr.trim()}\nRun this in a git repository, or compare with a catalog.json.`,
    );
  if (shallow.stdout.trim() === 'true') {
    throw new SetupError(
      `This is a shallow clone, and does not have ${show(ref)}. Run "git fetch --unshallow", or in GitHub Actions give actions/checkout "fetch-depth: 0".`,
    );
  }
  throw new SetupError(`${show(ref)} is neither a file nor a git ref. Check its spelling, or run "git fetch" first.`);
}

/** `size` is -1 for a file that is not there. */
function filesAtCommit(root: string, commit: string): ProjectFiles {
  const git = (args: string[], input?: string) => execFileSync('git', args, { cwd: root, input, maxBuffer: 2 ** 30 });
  const names = git(['ls-tree', '-r', '-z', '--name-only', commit, '--', 'tools'])
    .toString()
    .split('\0')
    .filter((name) => name && !name.includes('/node_modules/'));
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
    list: () => names,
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
