// The sources and options that toolc.yaml keeps under an API or a database, for `toolc import update`.
import { basename, relative, resolve, sep } from 'node:path';
import { type JsonObject, valueAt } from '../base/json.js';
import { SetupError } from '../base/setup-error.js';
import { globToRegExp } from '../base/wildcards.js';
import type { Setting } from '../catalog/config.js';
import type { ImportContext } from './imported.js';
import { isEqual } from './merge/outline.js';
import { snakeCase, toolsetName } from './names.js';
import { isUrl } from './reading.js';

export interface Filter {
  include?: string[];
  exclude?: string[];
  tag?: string[];
}

export interface SavedImport extends Filter {
  kind: string;
  /** A path from the project's root, or a URL. */
  source: Setting;
  writes?: boolean;
  oneAddress?: boolean;
}

/** The source of an import that starts the API's own `command`. */
export const STDIO = 'stdio:';

const SECTIONS = ['apis', 'databases'];
/** Parameters that choose a document. Any other with a value may be a secret. */
const PLAIN_PARAMETER = /^(format|type|output|group|lang|raw|ref|ref_type|inline|v|(api[-_]?)?version|wsdl|xsd)$/i;

export function savedImports(project: JsonObject, api: string): SavedImport[] {
  return SECTIONS.flatMap((section) => (valueAt(project, [section, api, 'imports']) ?? []) as SavedImport[]);
}

/** The APIs and databases that have a saved source. */
export function importedNames(project: JsonObject): string[] {
  const names = new Set(SECTIONS.flatMap((section) => Object.keys(project[section] ?? {})));
  return [...names].filter((name) => savedImports(project, name).length > 0);
}

export const nameOfSource = (source: Setting): string => (typeof source === 'string' ? source : `$${source.env}`);

export function savedSource(typed: string, root: string, api: string): Setting {
  if (typed === STDIO) return typed;
  return isUrl(typed) ? savedUrl(typed, api) : relative(root, resolve(typed)).replaceAll(sep, '/');
}

/** A URL that may hold a secret is saved as the variable that is to give it. */
export function savedUrl(typed: string, api: string): Setting {
  const { username, password, searchParams, pathname } = new URL(typed);
  const mayBeSecret = [...searchParams].some(([name, value]) =>
    value === '' ? name.length > 16 : !PLAIN_PARAMETER.test(name),
  );
  if (!username && !password && !mayBeSecret) return typed.replace(/#.*/, '');
  return { env: snakeCase(`${api} ${basename(pathname).split('.')[0]} url`).toUpperCase() };
}

export function locationOf(source: Setting, root: string): string {
  if (typeof source === 'string')
    return isUrl(source) || source === STDIO ? source : relative('', resolve(root, source));
  const location = process.env[source.env];
  if (!location) throw new SetupError(`Set ${source.env} to the address of the description that is to be imported.`);
  return location;
}

/** The list with one more import. It replaces one that chose the same operations, and joins one that only included others. */
export function withImport(saved: SavedImport[], added: SavedImport): SavedImport[] {
  const isSame = (it: SavedImport, keys: (keyof SavedImport)[]) => keys.every((key) => isEqual(it[key], added[key]));
  const replaced = saved.find((it) => isSame(it, ['kind', 'source', 'include', 'tag']));
  const joined = saved.find((it) => isSame(it, ['kind', 'source', 'exclude', 'tag', 'writes', 'oneAddress']));
  if (replaced) return saved.map((it) => (it === replaced ? added : it));
  if (!joined) return [...saved, added];
  const { include, ...rest } = joined;
  const both = include && added.include ? { ...joined, include: [...new Set([...include, ...added.include])] } : rest;
  return saved.map((it) => (it === joined ? both : it));
}

/** A pattern is tried on an operation's name, as the source or toolc spells it, and on its id and its path. */
export function filterOf({ include = [], exclude = [], tag = [] }: Filter): ImportContext['wants'] {
  const [included, excluded] = [include, exclude].map((globs) => globs.map((glob) => globToRegExp(glob, 'i')));
  const tags = new Set(tag.map(toolsetName));
  return ({ id, name, tags: own = [] }) => {
    const spellings = [name, snakeCase(name), id, id.replace(/^\S+ /, '')];
    const matches = (pattern: RegExp) => spellings.some((it) => pattern.test(it));
    const isIncluded = (include.length === 0 || included?.some(matches)) && !excluded?.some(matches);
    return Boolean(isIncluded) && (tags.size === 0 || own.some((it) => tags.has(toolsetName(it))));
  };
}
