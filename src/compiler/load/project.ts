import { valueAt } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import { checkApps } from '../../catalog/checks/app.js';
import { checkToolCompleters } from '../../catalog/checks/completion.js';
import type { MethodChecks } from '../../catalog/checks/context.js';
import { checkProject } from '../../catalog/checks/project.js';
import { checkResourceOverlaps } from '../../catalog/checks/resource.js';
import { SchemaChecker } from '../../catalog/checks/schemas.js';
import { checkTool } from '../../catalog/checks/tool.js';
import { Findings, type Place, within } from '../../catalog/diagnostics.js';
import { CATALOG_VERSION, type Catalog, PROJECT_FILE, type Settings, type Tool } from '../../catalog/model.js';
import { derivedTools } from '../../catalog/proposals.js';
import { loadChecks, SETTINGS_CHECKS } from '../../methods/check.js';
import { schemasIn } from '../../methods/registry.js';
import { reachableRefs, resolver, SHARED } from '../../schema/references.js';
import type { Schemas } from '../../schema/schema.js';
import { DEFINITION_EXTENSIONS, handlerOf, type ProjectFiles, toolFiles } from './files.js';
import { loadPrompts } from './prompts.js';
import { type Checks, Reuse, type Unchanged } from './reuse.js';
import { type EarlierSources, Sources } from './sources.js';

export interface Project {
  /** Missing if there is any error. */
  catalog?: Catalog;
  /** The tools that have no error, so that checks of them need not wait for the rest. */
  sound?: Catalog;
  findings: Findings;
  sources: Sources;
  schemas: SchemaChecker;
  /** Where each tool is defined, by name. */
  places: Map<string, Place>;
  /** The same for each prompt, by its label. */
  promptPlaces: Map<string, Place>;
  /** For a later load, if there is no error. */
  checks: Checks;
  /** Compared with the earlier checks. */
  unchanged: Unchanged;
}

/** What an earlier load can spare this one. The project is the same with it as without. */
export interface EarlierLoad extends EarlierSources {
  checks?: Checks;
}

/** Reads and checks every definition. One file's mistakes never keep another's from being found. */
export async function loadProject(
  files: ProjectFiles,
  earlier: EarlierLoad = {},
  findings = new Findings(),
): Promise<Project> {
  const read = readProject(files, earlier, findings);
  return withPages(checked(read, await loadChecks(read.definitions.map(({ value }) => value))));
}

/** Pages are code that imports packages, so they are built only from the disk. */
async function withPages(project: Project): Promise<Project> {
  const { sound, places, sources, findings } = project;
  const { root } = sources.files;
  if (!root || !sound?.tools.some(({ ui }) => ui)) return project;
  const { loadPages } = await import('../pages/index.js');
  sound.pages = await loadPages(sound, places, { root, sources, findings });
  return { ...project, catalog: findings.errors > 0 ? undefined : sound };
}

/** The same, for a caller that has loaded the methods' checks. */
export function loadProjectWith(methods: MethodChecks, files: ProjectFiles, sources?: Sources['all']): Project {
  return checked(readProject(files, { sources }, new Findings()), methods);
}

function readProject(files: ProjectFiles, earlier: EarlierLoad, findings: Findings) {
  const sources = new Sources(files, findings, earlier);
  const settings = loadSettings(sources, findings);
  const schemas = new SchemaChecker(findings, sources.read);
  const reuse = new Reuse(sources, findings, schemas, earlier.checks);
  const definitions = toolFiles(files, DEFINITION_EXTENSIONS).flatMap((file) => {
    // A tool has its definition's name and method, so an unchanged file need not be parsed to learn those.
    const tool = reuse.lastTool(file);
    const definition = tool ? { value: tool } : sources.read(file);
    return 'value' in definition ? { file, value: definition.value } : [];
  });
  return { findings, sources, settings, schemas, reuse, definitions };
}

function checked(
  { findings, sources, settings, schemas, reuse, definitions }: ReturnType<typeof readProject>,
  methods: MethodChecks,
): Project {
  const tools: Tool[] = [];
  const places = new Map<string, Place>();
  const handlers = new Map<string, string>();
  for (const { file, value } of definitions) {
    const place = { file, path: [] };
    const handler = handlerOf(file);
    const tool = reuse.toolOf(file, () =>
      checkTool(valueAt(sources.read(file), ['value']), place, handler, { findings, schemas, methods, settings }),
    );
    if (tool) tools.push(tool);

    const name = valueAt(value, ['name']);
    const namesake = typeof name === 'string' && places.get(name);
    if (namesake) findings.report('duplicate-tool', within(place, 'name'), name, namesake.file);
    else if (typeof name === 'string') places.set(name, place);

    const sharer = handlers.get(handler);
    if (sharer) findings.report('shared-handler', place, handler, sharer);
    else handlers.set(handler, file);
  }

  checkResourceOverlaps(tools, places, findings);

  for (const tool of derivedTools(tools)) {
    // Each is said to be defined where the first tool that gives rise to it is.
    const origin = places.get(tool.proposes ?? tools.find(({ propose }) => propose)?.name ?? '') as Place;
    const namesake = places.get(tool.name);
    if (namesake) findings.report('derived-name-taken', within(namesake, 'name'), tool.name, origin.file);
    else {
      tools.push(tool);
      places.set(tool.name, origin);
    }
  }

  const context = { findings, settings, tools, places, shared: schemas.shared };
  for (const tool of tools) checkToolCompleters(tool, context);
  const { prompts, places: promptPlaces } = loadPrompts(sources, context);

  checkApps(tools, places, findings, settings);

  const project = {
    findings,
    sources,
    schemas,
    places,
    promptPlaces,
    checks: reuse.checks,
    unchanged: reuse.unchanged,
  };
  tools.sort((a, b) => (a.name < b.name ? -1 : 1));
  const sound: Catalog | undefined = settings && {
    version: CATALOG_VERSION,
    ...settings,
    tools,
    ...(prompts.length > 0 && { prompts }),
    schemas: stillUsed(schemas.shared, tools),
  };
  return { ...project, sound, catalog: findings.errors > 0 ? undefined : sound };
}

/** Without the shared schemas that only served what `bind`, `offer` and `pick` took away. */
function stillUsed(shared: Schemas, tools: Tool[]): Schemas {
  if (!tools.some((tool) => tool.bind ?? tool.withheld ?? tool.pick)) return shared;
  const roots = tools.flatMap((tool) => [
    tool.input,
    tool.output ?? true,
    ...schemasIn(tool).map(([, schema]) => schema),
  ]);
  const used = reachableRefs({ allOf: roots }, resolver({}, shared));
  return Object.fromEntries(Object.entries(shared).filter(([name]) => used.has(SHARED + name)));
}

export function loadSettings(sources: Sources, findings: Findings): Settings | undefined {
  const written = sources.read(PROJECT_FILE);
  if ('value' in written)
    return checkProject(written.value, { file: PROJECT_FILE, path: [] }, findings, SETTINGS_CHECKS);
  if (findings.errors > 0) return undefined;
  throw new SetupError(`There is no ${PROJECT_FILE} here. Run "toolc init" to start a project.`);
}
