// Merges an import into toolc.yaml.
import { getOwn, isObject, type JsonObject, valueAt } from '../../base/json.js';
import { PROJECT_FILE } from '../../catalog/model.js';
import { databaseOf, isOfDatabase } from '../databases.js';
import type { Additions } from '../definitions.js';
import { edited } from './edit.js';
import { isEqual, outlineOf } from './outline.js';
import { apiKey, type Entry } from './record.js';
import type { Run } from './run.js';
import { type Merged, UNKNOWN } from './three-way.js';
import { mergeKeys, picked } from './tool.js';
import type { Existing } from './workspace.js';

export interface MergedSettings {
  /** Missing if the file stays as it is. */
  text?: string;
  apis: Map<string, Merged<JsonObject> & { entry: Entry }>;
}

/** Of scopes, toolsets and further APIs, it adds only those that the `written` tools name, so one that was deleted stays so. */
export function mergeSettings(
  run: Run,
  added: Additions['settings'],
  written: JsonObject[],
  isHeld: boolean,
): MergedSettings {
  const existing = run.workspace.read(PROJECT_FILE) as Existing;
  const section = (key: string) => [existing.value[key]].find(isObject) ?? {};
  const named = new Set(written.flatMap(({ api, scopes, toolsets }) => [api, scopes, toolsets].flat()));
  const isFirst = written.length > 0 && !Object.keys(added.scopes).some((name) => getOwn(section('scopes'), name));

  const apis: MergedSettings['apis'] = new Map();
  for (const [name, api] of Object.entries(added.apis)) {
    const ours = [getOwn(section('apis'), name)].find(isObject);
    if (isConnected(ours) ? !isHeld : name === run.api || named.has(name))
      apis.set(name, mergeApi(name, ours ?? {}, JSON.parse(JSON.stringify(api)), run));
  }
  const entries = { ...section('apis'), ...Object.fromEntries([...apis].map(([name, { value }]) => [name, value])) };
  const scopes = Object.entries(added.scopes).map(([name, it]) => [name, it.privileged ? it : it.description]);
  const extended = (key: string, more: JsonObject) => {
    const missing = picked(more, (name) => !Object.hasOwn(section(key), name));
    return Object.keys(missing).length > 0 && { [key]: { ...section(key), ...missing } };
  };
  const saving = (key: string, all: JsonObject, entry: unknown, imports: Run['imports']) =>
    imports.length > 0 && { [key]: { ...all, [run.api]: { ...(entry as object), imports } } };
  const ofApi = run.imports.filter((it) => !isOfDatabase(it));
  const wanted = {
    ...existing.value,
    ...saving('apis', entries, getOwn(entries, run.api), ofApi),
    ...saving('databases', section('databases'), databaseOf(existing.value, run.api), run.imports.filter(isOfDatabase)),
    ...extended(
      'scopes',
      picked(Object.fromEntries(scopes), (name) => isFirst || named.has(name)),
    ),
    ...extended(
      'toolsets',
      picked(added.toolsets, (name) => named.has(name)),
    ),
  };
  return { apis, text: isEqual(existing.value, wanted) ? undefined : edited(existing, wanted) };
}

const isConnected = (api: JsonObject | undefined): boolean => (api?.baseUrl ?? api?.command) !== undefined;

function mergeApi(name: string, ours: JsonObject, theirs: JsonObject, { record, source, ...run }: Run) {
  const { base = UNKNOWN, conflicts } = record.api.get(apiKey(source, name)) ?? {};
  const next = outlineOf(theirs);
  // The OAuth scopes are those of the operations that were read, and other tools may need others.
  const [asked, recorded, held] = [theirs, base, ours].map((it) =>
    [valueAt(it, ['auth', 'scopes'])].find(Array.isArray),
  );
  if (recorded && isObject(theirs.auth) && theirs.auth.type === 'oauth2') {
    theirs.auth.scopes = [...new Set([...(held ?? []), ...(asked ?? [])])];
    const all = outlineOf([...(asked ?? [])]);
    (next.auth as JsonObject).scopes = [...new Set([...recorded, ...all])];
  }
  const merged = !isConnected(ours)
    ? { value: { ...ours, ...theirs }, taken: [], conflicts: [] }
    : mergeKeys(
        [base, run.oneAddress && name === run.api ? { ...ours, baseUrl: run.baseUrl } : ours, theirs],
        (key) => key !== 'imports',
        // A person's address may be all that keeps calls from the vendor's live service.
        { open: conflicts, overwrites: ([key]) => run.overwrite && key !== 'baseUrl' },
      );
  return { ...merged, entry: { source, base: next, conflicts: merged.conflicts.map(({ path }) => path) } };
}
