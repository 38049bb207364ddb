import { posix } from 'node:path';
import { dump } from 'js-yaml';
import { type Document, isMap, isScalar, parseAllDocuments } from 'yaml';
import { canonicalJson, getOwn, isObject, type JsonObject, valueAt } from '../catalog/json.js';
import { type MethodConfigs, methodOf } from '../catalog/methods/config.js';
import { PROJECT_FILE } from '../catalog/model.js';
import { mapRefs, type Schema } from '../catalog/schema.js';
import { SetupError } from '../catalog/setup-error.js';
import { type Additions, type Draft, SCHEMAS_FILE } from './definitions.js';

/** A file that the project has already. */
export interface Existing {
  file: string;
  text: string;
  value: JsonObject;
}

function toYaml(value: unknown): string {
  return dump(value, { lineWidth: 120, noRefs: true });
}

/** Changes a file through a parser that keeps its comments and layout. Its line ends stay too. */
function edited({ file, text }: Pick<Existing, 'file' | 'text'>, edit: (document: Document) => void): string {
  try {
    // A closing "---" starts a document too, an empty one.
    const documents = parseAllDocuments(text.replace(/\r\n?/g, '\n'), { merge: true });
    const document = documents.find(({ contents }) => isMap(contents)) as Document;
    edit(document);
    const written = file.endsWith('.json')
      ? `${JSON.stringify(document.toJS(), null, 2)}\n`
      : documents.map((it) => it.toString({ lineWidth: 0 })).join('');
    return written.replaceAll('\n', /\r\n?/.exec(text)?.[0] ?? '\n');
  } catch (error) {
    throw new SetupError(
      `${file} cannot be changed in place: ${(error as Error).message}\nWrite out the aliases in the part that an import changes.`,
    );
  }
}

export function newToolFile({ definition }: Draft): string {
  return toYaml(definition);
}

/** The file with the draft's schemas and request mapping, and all else as a person left it. Nothing if those are the same. */
export function updatedToolFile(existing: Existing, { definition }: Draft, folder: string): string | undefined {
  const { file, value } = existing;
  const path = posix.relative(posix.dirname(file), posix.join(folder, SCHEMAS_FILE));
  const moved = (schema: unknown) => schema && mapRefs(schema as Schema, (ref) => ref.replace(SCHEMAS_FILE, path));
  const method = methodOf(definition as Partial<MethodConfigs>);
  // A person may have given the tool a handler or another method, or picked a part of the reply that `output` then describes.
  const own = method && value[method];
  const picked = value.responseMapping ?? valueAt(own, ['responseMapping']);
  const secretHeaders = Object.entries(valueAt(own, ['headers']) ?? {}).filter(([, it]) => isObject(it) && 'env' in it);
  const headers = {
    ...(valueAt(method && definition[method], ['headers']) as object),
    ...Object.fromEntries(secretHeaders),
  };
  const kept = {
    ...(secretHeaders.length > 0 && { headers }),
    ...(isObject(own) && 'responseMapping' in own && { responseMapping: own.responseMapping }),
  };
  const wanted: JsonObject = {
    imported: definition.imported,
    input: moved(definition.input),
    ...(!picked && { output: moved(definition.output) }),
    ...(method && own ? { [method]: { ...(definition[method] as object), ...kept } } : {}),
  };
  const changed = Object.keys(wanted).filter(
    (key) => canonicalJson(wanted[key] ?? null) !== canonicalJson(value[key] ?? null),
  );
  if (changed.length === 0) return undefined;
  return edited(existing, (document) => {
    for (const key of changed) reconcile(document, [key], value[key], wanted[key]);
  });
}

/** Changes only what differs, so that a comment beside a part that stays is kept too. */
function reconcile(document: Document, path: string[], old: unknown, wanted: unknown): void {
  if (canonicalJson(old ?? null) === canonicalJson(wanted ?? null) && (old === undefined) === (wanted === undefined))
    return;
  const node = document.getIn(path, true);
  const isPlainMap = isMap(node) && node.items.every(({ key }) => isScalar(key) && typeof key.value === 'string');
  if (isObject(old) && isObject(wanted) && isPlainMap) {
    for (const key of new Set([...Object.keys(old), ...Object.keys(wanted)]))
      reconcile(document, [...path, key], getOwn(old, key), getOwn(wanted, key));
  } else if (wanted === undefined) document.deleteIn(path);
  else
    document.setIn(
      path,
      typeof wanted === 'object' ? document.createNode(wanted, { aliasDuplicateObjects: false }) : wanted,
    );
}

/** Schemas that this import does not have stay, since a tool that it left alone may use them. */
export function schemasFile({ schemas }: Additions, existing: Existing | undefined): string | undefined {
  if (!existing)
    return Object.keys(schemas).length > 0
      ? `# Schemas that this API's tools share. Importing again updates them.\n${toYaml(schemas)}`
      : undefined;
  const changed = Object.keys(schemas).filter(
    (name) => canonicalJson(schemas[name]) !== canonicalJson(getOwn(existing.value, name) ?? null),
  );
  if (changed.length === 0) return undefined;
  return edited(existing, (document) => {
    for (const name of changed) reconcile(document, [name], getOwn(existing.value, name), schemas[name]);
  });
}

/** Adds what `toolc.yaml` lacks. What it has stays, except for an address that was asked for and the imported protocol. */
export function projectFile(
  existing: Pick<Existing, 'text' | 'value'>,
  { settings }: Additions,
  replacesAddressOf?: string,
): string | undefined {
  const { apis, scopes, toolsets } = settings;
  const written = Object.entries(scopes).map(([name, scope]) => [name, scope.privileged ? scope : scope.description]);
  const entries = Object.entries({ apis, scopes: Object.fromEntries(written), toolsets }).flatMap(([section, added]) =>
    Object.entries(added).map(([name, value]) => ({ path: [section, name], value })),
  );
  const additions = entries.filter(({ path }) => valueAt(existing.value, path) === undefined);
  const updates = Object.entries(apis).flatMap(([name, api]) =>
    (['protoDefinition', ...(name === replacesAddressOf ? ['baseUrl' as const] : [])] as const)
      .map((key) => ({ path: ['apis', name, key], value: api[key] }))
      .filter(
        ({ path, value }) =>
          value &&
          valueAt(existing.value, ['apis', name]) &&
          canonicalJson(value) !== canonicalJson(valueAt(existing.value, path) ?? null),
      ),
  );
  if (additions.length + updates.length === 0) return undefined;
  return edited({ file: PROJECT_FILE, text: existing.text }, (document) => {
    for (const { path, value } of [...additions, ...updates])
      document.setIn(path, document.createNode(value, { aliasDuplicateObjects: false }));
  });
}
