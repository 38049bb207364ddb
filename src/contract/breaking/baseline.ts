import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isObject } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import { show } from '../../base/words.js';
import { checkKeywords } from '../../catalog/checks/keywords.js';
import { type DiagnosticCode, Findings } from '../../catalog/diagnostics.js';
import { type Catalog, openCatalog, PROJECT_FILE, type Prompt, type Tool } from '../../catalog/model.js';
import { loadProject } from '../../compiler/load/project.js';
import type { Sources } from '../../compiler/load/sources.js';
import { filesAtCommit } from './commit-files.js';
import type { Baseline } from './fields.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Errors after which it is still plain what a tool takes, gives and does. */
const OVERLOOKED = new Set<DiagnosticCode>([
  'invalid-method',
  'misplaced-key',
  'invalid-default',
  'invalid-example',
  'undeclared-required',
  'no-valid-call',
  'invalid-pick',
]);

/** An earlier release may have passed what this one refuses, and mending that is a change to review like any other. */
class LenientFindings extends Findings {
  override report: Findings['report'] = (code, place, ...facts) => {
    if (!OVERLOOKED.has(code)) super.report(code, place, ...facts);
  };
}

export function catalogInFile(path: string): Baseline {
  try {
    const stored = JSON.parse(utf8.decode(readFileSync(path)));
    const catalog = openCatalog(stored);
    const lacking = lackingPart(catalog);
    if (lacking) throw new Error(`Its "${lacking}" is missing or damaged.`);
    return { ...catalog, version: stored.version };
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
  const isPrompt = (it: Prompt) => isObject(it) && it.scopes && [it.arguments, it.messages].every(Array.isArray);
  if (catalog.prompts && !(Array.isArray(catalog.prompts) && catalog.prompts.every(isPrompt))) return 'prompts';
  if (!isObject(catalog.schemas) || !Object.values(catalog.schemas).every(isSchema)) return 'schemas';
  return (['scopes', 'presets', 'roles', 'toolsets', 'mcp', 'audit'] as const).find((key) => !isObject(catalog[key]));
}

/** Compiles the project as it was at a git ref, from git's objects: nothing is checked out, and nothing of it is run. */
export async function catalogAtRef(root: string, ref: string, earlier?: Sources['all']): Promise<Catalog> {
  const files = filesAtCommit(root, commitOf(root, ref));
  if (files.size(PROJECT_FILE) < 0) {
    throw new SetupError(
      `At ${ref} this folder has no ${PROJECT_FILE}. Compare with a ref that has the project, or with a catalog.json. For a project's first commit there is nothing to break.`,
    );
  }
  const lenient = await loadProject(files, { sources: earlier }, new LenientFindings());
  // A prompt with an error was never served, and a release without prompts did not read that folder.
  const isSound = lenient.findings.all.every((it) => it.severity !== 'error' || it.place.file.startsWith('prompts/'));
  const catalog = isSound ? lenient.sound : undefined;
  // A tool that was left out would pass for a new one.
  if (catalog?.tools.length === lenient.places.size) return catalog;
  const { findings, sources } = await loadProject(files);
  const errors = sources.diagnose(findings.all).filter(({ severity }) => severity === 'error');
  const first = errors.find(({ code }) => !OVERLOOKED.has(code as DiagnosticCode)) ?? errors[0];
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
