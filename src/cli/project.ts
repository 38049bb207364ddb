import { Failure } from '../base/failures.js';
import { SetupError } from '../base/setup-error.js';
import { Findings } from '../catalog/diagnostics.js';
import { type Catalog, PROJECT_FILE, type Settings, type Tool } from '../catalog/model.js';
import { filesOnDisk } from '../compiler/load/files.js';
import { loadProject, loadSettings, type Project } from '../compiler/load/project.js';
import { Sources } from '../compiler/load/sources.js';
import { listTools } from '../runtime/listing.js';
import { printDiagnostics, type Report } from './report.js';
import { projectRoot } from './root.js';
import { chosenScopes } from './scopes.js';

/** The project, for a command whose output is something else: warnings are left to `check`, and errors are printed. */
export async function projectOrReport(
  root: string,
  report: Omit<Report, 'root'> = { command: 'check', format: 'text' },
): Promise<Project> {
  const project = await loadProject(filesOnDisk(root));
  if (!project.catalog) printDiagnostics(project.sources.diagnose(project.findings.all), { root, ...report });
  return project;
}

export interface ToolChoice {
  preset?: string;
  toolsets?: string[];
}

/** What a model may call with every scope, or with a preset's. */
export function toolsForModels(catalog: Catalog, { preset, toolsets = [] }: ToolChoice): Tool[] {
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
