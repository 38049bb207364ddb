import { type JsonObject, valueAt } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import type { Api, Setting } from '../../catalog/config.js';
import { PROJECT_FILE } from '../../catalog/model.js';
import { parseDocument } from '../../compiler/load/document.js';
import { databaseOf, isOfDatabase } from '../../importers/databases.js';
import type { ImportContext, Imported } from '../../importers/imported.js';
import type { Listed } from '../../importers/merge/matching.js';
import { picked } from '../../importers/merge/tool.js';
import type { Workspace } from '../../importers/merge/workspace.js';
import { snakeCase } from '../../importers/names.js';
import { isUrl, locate, readers } from '../../importers/reading.js';
import { STDIO } from '../../importers/saved.js';
import { loadImporter } from '../../methods/importers.js';
import { progress } from '../progress.js';
import { projectSettings } from '../project.js';
import { projectRoot } from '../root.js';

interface Reading {
  kind: string;
  location: string;
  /** The API's name, which may come from the source's title. */
  apiName(title?: string): string;
  /** Where every call is to go, whatever the source says. */
  address: Setting | undefined;
  declared: Api | undefined;
  /** By default, the declared API's. */
  command?: ImportContext['command'];
  isChosen: ImportContext['wants'];
  /** By default, what is chosen. */
  isRead?: ImportContext['wants'];
}

export interface Read {
  imported: Imported;
  listed: Listed[];
  api: string;
  baseUrl: Setting | undefined;
}

export async function readSource(reading: Reading): Promise<Read> {
  const { kind, location, apiName, address, declared, isChosen, isRead } = reading;
  const command = location === STDIO ? { ...declared, ...reading.command } : undefined;
  if (command && !command.command) throw new SetupError(`The API ${apiName()} has no "command" to ask for its tools.`);
  // Its paths start where they will when it is served.
  if (command) process.chdir(projectRoot());
  const envPrefix = (title?: string) => snakeCase(apiName(title)).toUpperCase();
  const listed = new Map<string, Listed>();
  let shown: ReturnType<typeof progress> | undefined;
  const importer = await loadImporter(kind);
  const settings = projectSettings();
  const imported = await importer({
    source: location,
    isUrl: isUrl(location),
    baseUrl: address,
    command: command && { command: command.command, env: command.env },
    declared,
    database: isOfDatabase({ kind })
      ? { name: apiName(), url: databaseOf({ ...settings }, apiName()).url, root: projectRoot() }
      : undefined,
    envPrefix,
    locate,
    ...readers({ allowed: settings.egress?.allow, typed: location }),
    parse: parseDocument,
    wants(operation) {
      const entry = { id: operation.id, name: operation.name, isChosen: isChosen(operation) };
      listed.set(entry.id, entry);
      return isRead ? isRead(operation) : entry.isChosen;
    },
    progress(done, total) {
      shown ??= progress('read', total);
      shown.advance(done);
    },
  });
  shown?.end();
  for (const { id } of [...imported.operations, ...imported.skipped])
    if (!listed.has(id)) listed.set(id, { id, isChosen: true });
  return {
    imported,
    listed: [...listed.values()],
    api: apiName(imported.title),
    baseUrl: imported.api?.command
      ? undefined
      : (address ?? imported.api?.baseUrl ?? { env: `${envPrefix(imported.title)}_BASE_URL` }),
  };
}

export const projectOf = (workspace: Workspace): JsonObject => workspace.read(PROJECT_FILE)?.value ?? {};

/** An API's entry in `toolc.yaml`, without its imports. */
export function declaredApi(workspace: Workspace, api: string): Api | undefined {
  const entry = valueAt(projectOf(workspace), ['apis', api]) as JsonObject | undefined;
  return entry && picked(entry, (key) => key !== 'imports');
}

export const addressOf = (workspace: Workspace, api: string): Setting | undefined =>
  valueAt(projectOf(workspace), ['apis', api, 'baseUrl']) as Setting | undefined;
