import { getOwn, isObject, type JsonObject, type Path, valueAt } from '../../base/json.js';
import { listOf, show, showPath } from '../../base/words.js';
import type { Setting } from '../../catalog/config.js';
import { argumentNames, type Tool } from '../../catalog/model.js';
import type { AnyMethod } from '../../methods/method.js';
import { methodOf } from '../../methods/registry.js';
import { type Catalogs, differs, gained, textOf } from './fields.js';
import type { Note } from './rules.js';

interface Edit {
  path: Path;
  was: unknown;
  is: unknown;
}

const STYLE_KEYS = ['value', 'style', 'explode', 'allowReserved', 'contentType', 'filename', 'base64'];

export function originOf(address: Setting): string {
  if (typeof address !== 'string') return `$${address.env}`;
  return URL.canParse(address) ? new URL(address).origin : address;
}

/** Where a tool's execution method sends its arguments, as far as its own file says. */
function destination(tool: Tool): string | undefined {
  const [address, names] = [addressOf(tool), methodOf(tool)?.destination?.names];
  if (names) return `the ${names} ${address}`;
  return tool.api && !/^https?:/i.test(String(address)) ? `the API ${tool.api}` : address && originOf(address);
}

function addressOf(tool: Tool): Setting | undefined {
  const method = methodOf(tool);
  return method?.destination ? (valueAt(tool, [method.name, method.destination.key]) as Setting) : undefined;
}

/** What changed in what runs behind a tool's name. A method's settings are compared whole, whatever fields it has. */
export function methodChanges(before: Tool, after: Tool, catalogs: Catalogs): Note[] {
  const notes: Note[] = [];
  const [went, goes] = [before, after].map(destination);
  const isMoved = goes !== undefined && went !== goes;
  if (isMoved) {
    const message = `Its arguments went to ${went ?? 'its own code'}, and now go to ${goes}.`;
    notes.push({ code: 'origin-changed', path: ['name'], message });
  }

  const method = methodOf(after);
  const [had, has] = [methodOf(before)?.name, method?.name];
  const [old, now] = [before, after].map(implementation);
  if (had !== has) {
    const [was, is] = [had, has].map((name) => (name ? `the ${name} method` : 'a handler'));
    const message = `It was run by ${was}, and is now run by ${is}.`;
    return [
      ...notes,
      { code: 'implementation-changed', path: [has ?? 'name'], message, identity: textOf([now, after.handler]) },
    ];
  }
  if (before.handler !== after.handler) {
    const message = `Its handler was ${before.handler}, and is now ${after.handler}.`;
    notes.push({ code: 'handler-moved', path: ['name'], message });
  }
  if (!method) return notes;

  const all = editsBetween(method, old, now, []).filter((edit) => !(isMoved && onlyMoves(method, edit)));
  if (all.length === 0) return notes;
  const [oldNames, newNames] = [
    argumentNames(before, catalogs.before.schemas),
    argumentNames(after, catalogs.after.schemas),
  ];
  const [added, removed] = [gained(oldNames, newNames), gained(newNames, oldNames)];
  const inAddress = new URLSearchParams(method.parameters.query && String(addressOf(after)).split('?')[1]);
  // An argument that comes or goes takes its entry along, and the input's findings tell of that.
  const extensions = all.filter(
    ({ path, was, is }) => was === undefined && carries(method, path, is, added) && !inAddress.has(String(path[2])),
  );
  const edits = all.filter(
    (it) => !extensions.includes(it) && !(it.is === undefined && carries(method, it.path, it.was, removed)),
  );
  const offered = extensions.filter(({ path, is }) => !carries(method, path, is, after.withheld ?? []));
  // Of a tool that changes something, the new argument is a warning already.
  if (offered.length > 0 && before.class === 'read' && after.class === 'read') {
    const message = `Its request now also has ${listOf(
      offered.map(({ path }) => showPath(path)),
      'and',
    )}.`;
    notes.push({ code: 'request-extended', path: (offered[0] as Edit).path, message });
  }
  if (edits.length > 0) {
    const message = `It runs something else: ${edits.map(showEdit).join('; ')}.`;
    notes.push({ code: 'implementation-changed', path: (edits[0] as Edit).path, message, identity: textOf(edits) });
  }
  return notes;
}

function implementation(tool: Tool): JsonObject {
  const { api, responseMapping } = tool;
  const method = methodOf(tool)?.name;
  return { ...(method && { [method]: tool[method] }), api, responseMapping };
}

/** Whether another destination is all that an edit comes to. */
function onlyMoves({ destination }: AnyMethod, { path: [first, second], was, is }: Edit): boolean {
  // An address from the environment is all origin.
  const [a, b] = [was, is].map((it) => (typeof it === 'string' ? it.replace(/^https?:\/\/[^/?#]*/i, '') : ''));
  return first === 'api' || (!!destination && second === destination.key && (!!destination.names || a === b));
}

/** The innermost places at which two values differ. Where one lacks a mapping, each entry of the other's is a place. */
function editsBetween(method: AnyMethod, was: unknown, is: unknown, path: Path): Edit[] {
  if (!differs(was, is)) return [];
  // A first template is another request, as without one the arguments are sent as they are.
  const isEntries = path.length === 2 && Object.values(method.parameters).includes(path[1] as string);
  const [a, b] = isEntries ? [was ?? {}, is ?? {}] : [was, is];
  if (!isObject(a) || !isObject(b)) return [{ path, was, is }];
  return Object.keys({ ...a, ...b })
    .sort()
    .flatMap((key) => editsBetween(method, getOwn(a, key), getOwn(b, key), [...path, key]));
}

/** Whether this is a named entry that holds one of these arguments and nothing else. */
function carries({ parameters, mappings }: AnyMethod, path: Path, entry: unknown, names: string[]): boolean {
  const isPlaceholder = (value: unknown) => names.some((name) => value === `{${name}}`);
  const isStyled = (it: JsonObject) => Object.keys(it).every((key) => STYLE_KEYS.includes(key));
  return (
    path.length > 2 &&
    [...Object.values(parameters), ...mappings].includes(path[1] as string) &&
    isPlaceholder(isObject(entry) && isStyled(entry) ? entry.value : entry)
  );
}

function showEdit({ path, was, is }: Edit): string {
  const place = showPath(path);
  if (was === undefined) return `${place} is new, with ${show(is)}`;
  if (is === undefined) return `${place} was ${show(was)}, and is gone`;
  const isLong = [was, is].some((it) => show(it) !== JSON.stringify(it));
  return isLong ? `${place} changed` : `${place} was ${show(was)}, and is now ${show(is)}`;
}
