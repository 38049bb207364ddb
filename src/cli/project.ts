import { Findings } from '../catalog/diagnostics.js';
import { getOwn } from '../catalog/json.js';
import { type Catalog, PROJECT_FILE, type Settings } from '../catalog/model.js';
import { findProjectRoot } from '../catalog/project-root.js';
import { matchScopes } from '../catalog/scopes.js';
import { SetupError } from '../catalog/setup-error.js';
import { show, suggest } from '../catalog/words.js';
import { filesOnDisk } from '../compiler/load/files.js';
import { loadProject, loadSettings } from '../compiler/load/project.js';
import { Sources } from '../compiler/load/sources.js';
import { printDiagnostics } from './report.js';

export function projectRoot(): string {
  const root = findProjectRoot(process.cwd());
  if (root) return root;
  throw new SetupError(`There is no ${PROJECT_FILE} in this folder or above it. Run "toolc init" to start a project.`);
}

/** The catalog, for a command whose output is something else: warnings are left to `check`, and errors are printed. */
export function catalogOrReport(root: string, stream: NodeJS.WritableStream = process.stdout): Catalog | undefined {
  const { catalog, findings, sources } = loadProject(filesOnDisk(root));
  if (!catalog) printDiagnostics(sources.diagnose(findings.all), { root, command: 'check', format: 'text', stream });
  return catalog;
}

/** What `toolc.yaml` says. The tools are not read, so a deployment needs only this file to mint keys. */
export function projectSettings(): Settings {
  const root = projectRoot();
  const findings = new Findings();
  const sources = new Sources(filesOnDisk(root), findings);
  const settings = loadSettings(sources, findings);
  if (settings && findings.errors === 0) return settings;
  printDiagnostics(sources.diagnose(findings.all), { root, command: 'check', format: 'text', stream: process.stderr });
  throw new SetupError(`Mend ${PROJECT_FILE} first.`);
}

export interface ScopeChoice {
  scopes?: string[];
  preset?: string;
}

/** The scopes that `--scopes` or `--preset` stands for; nothing if neither was given. */
export function chosenScopes(settings: Settings, { scopes, preset }: ScopeChoice): string[] | undefined {
  if (preset !== undefined) {
    const found =
      getOwn(settings.presets, preset) ?? Object.values(settings.presets).find(({ title }) => title === preset);
    if (!found)
      throw new SetupError(`There is no preset ${show(preset)}. ${suggest(preset, Object.keys(settings.presets))}`);
    return found.scopes;
  }
  const matched = scopes?.flatMap((pattern) => {
    const matches = matchScopes(pattern, settings.scopes);
    if (matches.length > 0) return matches;
    if (pattern.includes('*'))
      throw new SetupError(`${show(pattern)} matches no scope. A privileged scope must be named in full.`);
    throw new SetupError(`There is no scope ${show(pattern)}. ${suggest(pattern, Object.keys(settings.scopes))}`);
  });
  return matched && [...new Set(matched)];
}
