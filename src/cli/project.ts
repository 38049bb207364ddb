import { Failure } from '../base/failures.js';
import { getOwn } from '../base/json.js';
import { SetupError } from '../base/setup-error.js';
import { show, suggest } from '../base/words.js';
import { Findings } from '../catalog/diagnostics.js';
import { type Catalog, PROJECT_FILE, type Settings, type Tool } from '../catalog/model.js';
import { matchScopes } from '../catalog/scopes.js';
import { filesOnDisk } from '../compiler/load/files.js';
import { loadProject, loadSettings, type Project } from '../compiler/load/project.js';
import { Sources } from '../compiler/load/sources.js';
import { listTools } from '../runtime/listing.js';
import { printDiagnostics, type Report } from './report.js';
import { projectRoot } from './root.js';

/** The project, for a command whose output is something else: warnings are left to `check`, and errors are printed. */
export async function projectOrReport(
  root: string,
  report: Omit<Report, 'root'> = { command: 'check', format: 'text' },
): Promise<Project> {
  const project = await loadProject(filesOnDisk(root));
  if (!project.catalog) printDiagnostics(project.sources.diagnose(project.findings.all), { root, ...report });
  return project;
}

/** What the list route gives a key with every scope, or with a preset's. */
export function toolsForModels(
  catalog: Catalog,
  { preset, toolsets = [] }: { preset?: string; toolsets?: string[] },
): Tool[] {
  const scopes = chosenScopes(catalog, { preset }) ?? Object.keys(catalog.scopes);
  const tools = listTools(catalog, { scopes, limits: {}, canSend: false }, toolsets);
  if (tools instanceof Failure) throw new SetupError(tools.message);
  return tools;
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
