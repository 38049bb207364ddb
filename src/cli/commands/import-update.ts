import { SetupError } from '../../base/setup-error.js';
import { listOf, show, suggest } from '../../base/words.js';
import type { Catalog } from '../../catalog/model.js';
import { isOfDatabase } from '../../importers/databases.js';
import { signatureOf, signaturesOf, succeed, toolsOf } from '../../importers/merge/matching.js';
import { type Plan, plan } from '../../importers/merge/plan.js';
import { filterOf, importedNames, locationOf, nameOfSource, savedImports } from '../../importers/saved.js';
import { methodOf } from '../../methods/registry.js';
import type { ExitCode } from '../exit-code.js';
import { isOpenedBy } from '../import/classes.js';
import { findingsOf, mayBreakCalls } from '../import/findings.js';
import { modeAdvice } from '../import/mode-advice.js';
import { addressOf, declaredApi, projectOf, readSource } from '../import/source.js';
import { summarise } from '../import/summary.js';
import { StagedProject } from '../import/workspace.js';
import { projectOrReport, projectSettings } from '../project.js';
import { projectRoot } from '../root.js';
import { printable } from '../terminal.js';

interface Options {
  api?: string;
  add?: boolean;
  include?: string[];
  overwrite?: boolean;
  dryRun?: boolean;
  check?: boolean;
  verbose?: boolean;
}

export async function updateImports(options: Options): Promise<ExitCode> {
  projectSettings();
  const workspace = await StagedProject.open(projectRoot());
  const { root } = workspace;
  const before =
    options.check && (await projectOrReport(root, { command: 'check', format: 'text', stream: process.stderr }));
  if (before && !before.catalog)
    throw new SetupError('The project does not compile, so it cannot be compared. Mend the errors above.');

  const { apis, notices } = chosenApis(workspace, options.api);
  const plans: Plan[][] = [];
  for (const api of apis) plans.push(await update(workspace, api, options));
  if (!options.dryRun && !options.check) workspace.write();
  notices.push(...modeAdvice(workspace, plans.flat()));
  const summaries = plans.map((some, index) =>
    summarise(some, { ...options, isUpdate: true, notices: index === 0 ? notices : [] }),
  );
  process.stdout.write(summaries.join('\n'));
  if (!before) return 0;

  const { reportChanges } = await import('../change-report.js');
  const after = workspace.compile();
  const { text, exitCode } = reportChanges(
    before.catalog as Catalog,
    { ...after, catalog: after.catalog as Catalog },
    { root, against: 'the tools as they are', format: 'text', verbose: options.verbose },
  );
  process.stdout.write(`\n${text}`);
  const found = plans.map(findingsOf);
  const opened = found
    .flatMap(({ unsafe }) => unsafe)
    .filter((it) => isOpenedBy(it, before.catalog as Catalog, after.catalog as Catalog))
    .map(({ name }) => name);
  const faults = await Promise.all(plans.flat().map((it) => it.imported.faultsIn?.(after.catalog?.tools ?? []) ?? []));
  const drifted = found.flatMap((it) => it.drifted).map(({ name }) => name);
  const failures = [
    ...new Set(faults.flat()),
    ...(found.some(mayBreakCalls)
      ? ['the tools above that are held, have vanished, or no longer fit the service']
      : []),
    ...(drifted.length > 0
      ? [`drift in ${listOf(drifted, 'and', 5)}. Review it, and accept it with "toolc import update"`]
      : []),
    ...(opened.length > 0 ? [`${listOf(opened, 'and', 5)}, whose class the source's changes put in doubt`] : []),
  ];
  for (const failure of failures) process.stdout.write(`The check fails for ${printable(failure)}.\n`);
  return failures.length > 0 ? 1 : exitCode;
}

/** The APIs that have a saved source, and what to run for each imported one that has none. */
function chosenApis(workspace: StagedProject, wanted: string | undefined): { apis: string[]; notices: string[] } {
  const apis = importedNames(projectOf(workspace));
  const unsaved = new Map<string, string>();
  for (const { value } of workspace.tools()) {
    const api = /^([\w-]+): /.exec(String(value.imported))?.[1];
    const kind = methodOf(value)?.importKind;
    if (api && !apis.includes(api) && (kind || !unsaved.has(api))) unsaved.set(api, kind ?? 'mcp');
  }
  const notices = [...unsaved]
    .filter(([api]) => (wanted ?? api) === api)
    .map(
      ([api, kind]) =>
        `${api} has no saved source. Run "toolc import ${kind} SOURCE --${isOfDatabase({ kind }) ? 'database' : 'api'} ${api}" once, with the file or URL and the options of its first import. Your edits stay.`,
    );
  const chosen = apis.filter((api) => (wanted ?? api) === api);
  if (chosen.length > 0) return { apis: chosen, notices };
  if (notices.length > 0) throw new SetupError(notices.join('\n'));
  throw new SetupError(
    wanted === undefined || apis.length === 0
      ? 'Nothing has been imported here. Start with "toolc import KIND SOURCE".'
      : `No API called ${show(wanted)} has been imported. ${suggest(wanted, apis)}`,
  );
}

async function update(workspace: StagedProject, api: string, options: Options): Promise<Plan[]> {
  const imports = savedImports(projectOf(workspace), api);
  const sources = new Set(imports.map(({ source }) => nameOfSource(source)));
  const record = workspace.record(api);
  const adds = options.add ? (options.include ? 'all' : 'new') : 'none';
  const done = new Set<string>();
  const plans: Plan[] = [];
  for (const saved of imports) {
    const source = nameOfSource(saved.source);
    const isForeign = (id: string) => {
      const owner = record.operation.get(id)?.source ?? source;
      return done.has(id) || (owner !== source && sources.has(owner));
    };
    const tools = toolsOf(workspace, api);
    const signatures = new Set([...tools].flatMap(([id, files]) => signaturesOf(id, record, files)));
    const isChosen = filterOf(options.include ? { include: options.include } : saved);
    const isAdded = (id: string) =>
      adds === 'all' || (adds === 'new' && (!record.operation.has(id) || record.operation.get(id)?.skipped === true));
    const location = locationOf(saved.source, workspace.root);
    const { imported, listed, baseUrl } = await readSource({
      kind: saved.kind,
      location,
      apiName: () => api,
      address: saved.oneAddress ? addressOf(workspace, api) : undefined,
      declared: declaredApi(workspace, api),
      isChosen,
      // Only what may be written is read, so an update costs what the kept tools do.
      isRead: (it) =>
        !isForeign(it.id) &&
        (tools.has(it.id) ||
          signatures.has(signatureOf(it.id, it.name)) ||
          record.unfinished?.includes(it.id) ||
          (isAdded(it.id) && isChosen(it))),
    }).catch((error) => {
      // A URL from the environment holds a secret, and this may be CI's log.
      const isSecret = error instanceof SetupError && typeof saved.source !== 'string';
      throw isSecret ? new SetupError(error.message.replaceAll(location, source)) : error;
    });
    // A person may have written another source in toolc.yaml.
    const unsaved = new Set([...record.operation.values()].map((it) => it.source).filter((it) => !sources.has(it)));
    succeed(record, source, listed, [...unsaved], imports.length === 1);
    const planned = plan(imported, listed, {
      workspace,
      record,
      api,
      folder: `tools/${api}`,
      source,
      imports,
      baseUrl,
      oneAddress: saved.oneAddress ?? false,
      writes: saved.writes ?? false,
      adds,
      overwrite: options.overwrite ?? false,
      isForeign,
    });
    workspace.stage(planned);
    for (const { match } of [...planned.settled, ...planned.held.operations]) done.add(match.id);
    plans.push(planned);
  }
  return plans;
}
