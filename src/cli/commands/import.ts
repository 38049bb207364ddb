import { basename } from 'node:path';
import { SetupError } from '../../base/setup-error.js';
import { isOfDatabase } from '../../importers/databases.js';
import { succeed } from '../../importers/merge/matching.js';
import { isEqual } from '../../importers/merge/outline.js';
import { plan } from '../../importers/merge/plan.js';
import { snakeCase } from '../../importers/names.js';
import { isUrl } from '../../importers/reading.js';
import {
  type Filter,
  filterOf,
  importedNames,
  nameOfSource,
  type SavedImport,
  STDIO,
  savedImports,
  savedSource,
  withImport,
} from '../../importers/saved.js';
import type { ExitCode } from '../exit-code.js';
import { type CommandOptions, launchOf } from '../import/command.js';
import { modeAdvice } from '../import/mode-advice.js';
import { addressOf, declaredApi, projectOf, readSource } from '../import/source.js';
import { summarise } from '../import/summary.js';
import { StagedProject } from '../import/workspace.js';
import { projectSettings } from '../project.js';
import { projectRoot } from '../root.js';

interface Options extends Filter, CommandOptions, Pick<SavedImport, 'kind' | 'writes'> {
  source?: string;
  api?: string;
  database?: string;
  baseUrl?: string;
  add?: boolean;
  overwrite?: boolean;
  dryRun?: boolean;
  verbose?: boolean;
}

const NAME = /^[A-Za-z][\w-]{0,39}$/;

export async function importTools(options: Options): Promise<ExitCode> {
  const { kind, source: location = STDIO, include, exclude, tag, writes = false, overwrite = false } = options;
  refuseBadOptions(options);
  const command = launchOf(options);
  projectSettings();
  const workspace = await StagedProject.open(projectRoot(), kind);
  const project = projectOf(workspace);
  const sourceIn = (api: string) => savedSource(location, workspace.root, api);
  // A source that was imported before goes to the same API, though its title may have changed.
  const known =
    options.api ??
    options.database ??
    importedNames(project).find((api) =>
      command
        ? isEqual(command.command, declaredApi(workspace, api)?.command)
        : savedImports(project, api).some(({ source }) => isEqual(source, sourceIn(api))),
    );
  if (!known && isOfDatabase(options))
    throw new SetupError('Name the database that the statements are for, as in --database shop.');
  // An address that a person gave holds until another is given.
  const givenAddress = (api: string) =>
    options.baseUrl ?? (savedImports(project, api).some((it) => it.oneAddress) ? addressOf(workspace, api) : undefined);
  const readAs = (api: string | undefined) =>
    readSource({
      kind,
      location,
      apiName: (title) => api ?? nameOfApi(title, location),
      address: api ? givenAddress(api) : options.baseUrl,
      declared: api ? declaredApi(workspace, api) : undefined,
      command,
      isChosen: filterOf(options),
    });
  let read = await readAs(known);
  // A server names itself, and must not come by another API's credentials that way.
  if (!known && kind === 'mcp' && read.imported.api && declaredApi(workspace, read.api))
    throw new SetupError(`toolc.yaml has an API called ${read.api}. Give --api with that name, or with a new one.`);
  if (!known && givenAddress(read.api) !== options.baseUrl) read = await readAs(read.api);
  const { imported, listed, api, baseUrl } = read;
  if (imported.operations.length > 200) console.error(`Checking and writing ${imported.operations.length} tools.`);

  const record = workspace.record(api);
  const source = sourceIn(api);
  const name = nameOfSource(source);
  const others = new Set([...record.operation.values()].map((entry) => entry.source).filter((it) => it !== name));
  const earlier = succeed(record, name, listed, [...others]);
  const saved = savedImports(project, api).map((it) =>
    earlier.includes(nameOfSource(it.source)) ? { ...it, kind, source } : it,
  );
  const oneAddress = !command && givenAddress(api) !== undefined;
  const added = {
    kind,
    source,
    include,
    exclude,
    tag,
    writes: writes || undefined,
    oneAddress: oneAddress || undefined,
  };
  const planned = plan(imported, listed, {
    workspace,
    record,
    api,
    folder: `tools/${api}`,
    source: name,
    imports: withImport(saved, JSON.parse(JSON.stringify(added))),
    baseUrl,
    oneAddress,
    writes,
    adds: options.add ? 'all' : 'new',
    overwrite,
    isForeign: () => false,
  });
  const hasTools = planned.matches.some(({ state, isChosen }) => isChosen && (state === 'kept' || state === 'deleted'));
  if (planned.settled.length + planned.held.operations.length === 0 && !hasTools) {
    const reasons = planned.skipped.map(({ id, reason }) => `\n  ${id}: ${reason}`).join('');
    const cause = listed.every(({ isChosen }) => isChosen)
      ? 'There is nothing to import in'
      : '--include, --exclude and --tag leave nothing to import from';
    throw new SetupError(`${cause} ${command ? 'the command' : isUrl(location) ? name : location}.${reasons}`);
  }
  workspace.stage(planned);
  if (!options.dryRun) workspace.write();
  const notices = [
    ...earlier.map((it) => `${name} is saved as the source of ${api}, in place of ${it}.`),
    ...(typeof source === 'string'
      ? []
      : [`The source's URL may hold a secret, and is not saved. Set ${source.env} to it for "toolc import update".`]),
    ...modeAdvice(workspace, [planned]),
  ];
  process.stdout.write(summarise([planned], { ...options, notices }));
  return 0;
}

function refuseBadOptions({ kind, api, database, baseUrl, source, command }: Options): void {
  if (command && kind !== 'mcp') throw new SetupError('Only "import mcp" takes --command.');
  if (command && (source ?? baseUrl) !== undefined)
    throw new SetupError('--command takes the place of a source and of --base-url.');
  if (!command && source === undefined)
    throw new SetupError(`Name the file or the URL to import${kind === 'mcp' ? ', or give --command' : ''}.`);
  if (isOfDatabase({ kind }) && (api ?? baseUrl) !== undefined)
    throw new SetupError('"import sql" takes --database, and neither --api nor --base-url.');
  if (database !== undefined && !isOfDatabase({ kind })) throw new SetupError('Only "import sql" takes --database.');
  if (database !== undefined && !NAME.test(database))
    throw new SetupError(
      '--database takes a name, such as shop. Its URL goes in a variable, such as SHOP_DATABASE_URL.',
    );
  if (api !== undefined && !NAME.test(api))
    throw new SetupError('--api takes a name of up to 40 letters, digits, _ and -, such as shop.');
  if (baseUrl !== undefined && !(/^https?:\/\/[^/?#@{}\s]+(\/[^#\s]*)?$/.test(baseUrl) && URL.canParse(baseUrl)))
    throw new SetupError('--base-url takes an address such as https://api.example.com/v1.');
  if (source && isUrl(source) && !URL.canParse(source)) throw new SetupError('The source is not a valid URL.');
}

function nameOfApi(title: string | undefined, location: string): string {
  const file = basename(isUrl(location) ? new URL(location).pathname : location);
  const names = [title ?? '', file.split('.')[0] ?? ''].map((it) =>
    snakeCase(it)
      .replace(/^[\d_]+/, '')
      .slice(0, 40)
      .replace(/_$/, ''),
  );
  return names.find(Boolean) ?? 'api';
}
