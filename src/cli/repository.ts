// Where a project stands among other code.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { valueAt } from '../base/json.js';
import { parseDocument } from '../compiler/load/document.js';
import { manifestOf } from '../compiler/package-json.js';

function foldersUpFrom(dir: string): string[] {
  return dirname(dir) === dir ? [dir] : [dir, ...foldersUpFrom(dirname(dir))];
}

/** The monorepo's root that installs the packages of the project in `root`, or else `root` itself. */
export function workspaceOf(root: string): string {
  const isMember = (cwd: string) =>
    globSync(memberPatterns(cwd), { cwd, onlyDirectories: true, expandDirectories: false, ignore: '**/node_modules' })
      .map((member) => resolve(cwd, member))
      .includes(root);
  return foldersUpFrom(root).find(isMember) ?? root;
}

function memberPatterns(dir: string): string[] {
  const ofPnpm = join(dir, 'pnpm-workspace.yaml');
  const written = existsSync(ofPnpm) ? parseDocument(readFileSync(ofPnpm, 'utf8'), ofPnpm) : manifestOf(dir).workspaces;
  return [valueAt(written, ['packages']) ?? written].flat().filter((it) => typeof it === 'string');
}

/** The root of the git repository that holds `dir`, or else `dir` itself. */
export function repositoryOf(dir: string): string {
  return foldersUpFrom(dir).find((it) => existsSync(join(it, '.git'))) ?? dir;
}
