import { type JsonObject, valueAt } from '../../base/json.js';
import type { Setting } from '../../catalog/config.js';
import { PROJECT_FILE } from '../../catalog/model.js';
import { parseDocument } from '../../compiler/load/document.js';
import { databaseOf, isOfDatabase } from '../../importers/databases.js';
import type { ImportContext, Imported } from '../../importers/imported.js';
import type { Listed } from '../../importers/merge/matching.js';
import type { Workspace } from '../../importers/merge/workspace.js';
import { snakeCase } from '../../importers/names.js';
import { isUrl, locate, readers } from '../../importers/reading.js';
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
  isChosen: ImportContext['wants'];
  /** By default, what is chosen. */
  isRead?: ImportContext['wants'];
}

export interface Read {
  imported: Imported;
  listed: Listed[];
  api: string;
  baseUrl: Setting;
}

export async function readSource({ kind, location, apiName, address, isChosen, isRead }: Reading): Promise<Read> {
  const envPrefix = (title?: string) => snakeCase(apiName(title)).toUpperCase();
  const listed = new Map<string, Listed>();
  let shown: ReturnType<typeof progress> | undefined;
  const importer = kind === 'mcp' ? (await import('../../importers/mcp/index.js')).importer : await loadImporter(kind);
  const settings = projectSettings();
  const imported = await importer({
    source: location,
    isUrl: isUrl(location),
    baseUrl: address,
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
    baseUrl: address ?? imported.api?.baseUrl ?? { env: `${envPrefix(imported.title)}_BASE_URL` },
  };
}

export const projectOf = (workspace: Workspace): JsonObject => workspace.read(PROJECT_FILE)?.value ?? {};

export const addressOf = (workspace: Workspace, api: string): Setting | undefined =>
  valueAt(projectOf(workspace), ['apis', api, 'baseUrl']) as Setting | undefined;
