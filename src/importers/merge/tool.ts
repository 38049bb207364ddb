// Merges one tool. An argument and its place in the request are changed together or not at all.
import { getOwn, isObject, type JsonObject, type Path, valueAt } from '../../base/json.js';
import type { MergeRules } from '../imported.js';
import { snakeCase } from '../names.js';
import { hasOutline, isEqual, outlineOf } from './outline.js';
import { type Difference, type Merged, type Policy, threeWay, UNKNOWN } from './three-way.js';

/** What a person has reviewed, and what ties the file to its operation. */
const NEVER_MERGED = ['name', 'class', 'scopes', 'destructive', 'title', 'description', 'imported'];

export const picked = (object: JsonObject, isKept: (key: string) => boolean): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([key]) => isKept(key)));

/** What the record keeps of a definition. */
export function baseOfTool(definition: JsonObject): JsonObject {
  return outlineOf(picked(definition, (key) => key === 'description' || !NEVER_MERGED.includes(key)));
}

/** Merges the keys that `isMerged` accepts and the source has or had. All others are a person's. */
export function mergeKeys(
  [base, ours, theirs]: [unknown, JsonObject, JsonObject],
  isMerged: (key: string) => boolean,
  policy: Policy,
): Merged<JsonObject> {
  const isOpen = (key: string) => policy.open?.some(([first]) => first === key) ?? false;
  const isShared = (key: string) =>
    isMerged(key) && (key in theirs || valueAt(base, [key]) !== undefined || isOpen(key));
  const merged = threeWay(
    isObject(base) ? picked(base, isShared) : UNKNOWN,
    picked(ours, isShared),
    picked(theirs, isShared),
    policy,
  ) as Merged<JsonObject>;
  return { ...merged, value: { ...picked(ours, (key) => !isShared(key) || key in merged.value), ...merged.value } };
}

/** The method that the source gives a tool. */
export type MergedMethod = MergeRules & { name: string };

export function mergeTool(
  recorded: unknown,
  ours: JsonObject,
  offered: JsonObject,
  rules: MergedMethod | undefined,
  policy: Policy,
): Merged<JsonObject> {
  const { name: method = '', selection, envelope, mapping = '', uses = mentions } = rules ?? {};
  const configured = (tool: JsonObject, key: string | undefined) => (key ? valueAt(tool, [method, key]) : undefined);
  const isMapped = isObject(configured(ours, mapping));
  const base = isMapped && isObject(recorded) ? withMapping(recorded, method, mapping, outlineOf) : recorded;
  const theirs = isMapped ? withMapping(offered, method, mapping) : offered;
  const left = new Set(NEVER_MERGED);
  if (base === UNKNOWN) left.add('toolsets');
  // A person gave the tool a handler or another method.
  if (method && ours[method] === undefined) left.add(method).add('api');
  // `output` then describes what the person chose to ask for or to keep.
  const hasOwnPart = [['responseMapping'], [method, 'responseMapping']].some(
    (path) => valueAt(ours, path) !== undefined && valueAt(theirs, path) === undefined,
  );
  if (hasOwnPart) left.add('output');

  const merge = (refuses?: Policy['refuses']) =>
    mergeKeys([base, ours, theirs], (key) => !left.has(key), { ...policy, refuses });
  const first = merge();
  if (first.taken.length === 0 || !method || left.has(method)) return first;

  const unfit = unfitArguments({ method, uses }, base, ours, theirs, first);
  const hasOwnSelection = configured(first.value, selection) !== configured(theirs, selection);
  // An envelope gives the result another shape, which a `pick`, or an `output` that a person changed, does not have.
  const hasEnvelope = (tool: JsonObject) => configured(tool, envelope) !== undefined;
  const keepsShape =
    hasEnvelope(ours) !== hasEnvelope(theirs) &&
    (hasOwnPart ||
      'pick' in ours ||
      !isEqual(first.value.output, theirs.output) ||
      hasEnvelope(first.value) !== hasEnvelope(theirs));
  if (unfit.length === 0 && !hasOwnSelection && !keepsShape) return first;
  return merge(({ path, ours, theirs }: Difference) => {
    if (path[0] === 'output') return hasOwnSelection || keepsShape;
    if (envelope && path[1] === envelope) return keepsShape;
    if (path[0] === method) return unfit.some((name) => uses(ours, name) !== uses(theirs, name));
    if (path[0] !== 'input' || path[1] !== 'properties') return false;
    return unfit.some((name) => (path.length === 2 ? valueAt(theirs, [name]) : path[2] === name));
  });
}

/** Without a mapping, a request is all the arguments. Where a person wrote one, the source's changes go into it. */
function withMapping(tool: JsonObject, method: string, key: string, spell = (text: string) => text): JsonObject {
  const config = tool[method];
  if (!isObject(config) || config[key] !== undefined) return tool;
  const mapping = Object.fromEntries(argumentsOf(tool).map((name) => [name, spell(`{${name}}`)]));
  return { ...tool, [method]: { ...config, [key]: mapping } };
}

const argumentsOf = (tool: JsonObject): string[] => Object.keys(valueAt(tool, ['input', 'properties']) ?? {});

/** Whether a template, a GraphQL query or a SOAP body names an argument. */
function mentions(request: unknown, name: string): boolean {
  const text = JSON.stringify(request) ?? '';
  return [`{${name}}`, `{${name}.`, `$${name}:`, `"from":"${name}"`].some((mention) => text.includes(mention));
}

/** The arguments that must neither come nor go, since the rest of the tool stays as a person has it. */
function unfitArguments(
  { method, uses }: { method: string; uses: typeof mentions },
  base: unknown,
  ours: JsonObject,
  theirs: JsonObject,
  merged: Merged<JsonObject>,
): string[] {
  const [before, offered, after] = [ours, theirs, merged.value].map(argumentsOf) as [string[], string[], string[]];
  const isSent = (tool: JsonObject, name: string) => uses(tool[method], name);
  const isUnsent = (name: string) =>
    !isSent(merged.value, name) && isSent(offered.includes(name) ? theirs : ours, name);

  const slots = leavesOf(ours[method], [method]);
  const fixed = slots.filter(
    ({ path, value }) => !/\{[^{}]+\}/.test(String(value)) && !hasOutline(value, valueAt(base, path)),
  );
  const constants = before.filter((name) => isConstant(valueAt(ours, ['input', 'properties', name])));
  const fixedNames = new Set(
    [...fixed.map(({ path }) => slotName(path)), ...constants, ...Object.keys(ours.bind ?? {})].map(snakeCase),
  );
  // The source may have given the fixed value's place another name.
  const isOrphaned = (path: Path) => valueAt(base, path) !== undefined && valueAt(theirs, path) === undefined;
  // An argument that no template names has a place too, under its own name.
  const hasLostPlace = (path: Path) =>
    isOrphaned(path.slice(0, 3)) ||
    (isOrphaned(['input', 'properties', slotName(path)]) && valueAt(theirs, path) === undefined);
  const mayBeRenamed =
    fixed.some(({ path }) => hasLostPlace(path)) ||
    constants.some((name) => after.includes(name) && isOrphaned(['input', 'properties', name]));
  const namesOf = (name: string) => [
    name,
    ...leavesOf(theirs[method], []).flatMap(({ path, value }) => (uses(value, name) ? slotName(path) : [])),
  ];
  const undoesFixed = (name: string) => mayBeRenamed || namesOf(name).some((it) => fixedNames.has(snakeCase(it)));
  // What a person changed or deleted may come back under another name, with its old place or its old schema.
  const schemaIn = (tool: unknown, name: string) => valueAt(tool, ['input', 'properties', name]);
  const edited = Object.keys(valueAt(base, ['input', 'properties']) ?? {}).filter(
    (name) => !offered.includes(name) && !hasOutline(schemaIn(ours, name), schemaIn(base, name)),
  );
  const undoesEdit = (name: string) =>
    edited.some((old) => namesOf(name).includes(old) || hasOutline(schemaIn(theirs, name), schemaIn(base, old)));

  return after.filter((name) => isUnsent(name) || (!before.includes(name) && (undoesFixed(name) || undoesEdit(name))));
}

/** The name under which a value is sent. A styled parameter holds it one level down. */
const slotName = (path: Path): string => String(path.findLast((key) => key !== 'value' && key !== 'env'));

const isConstant = (schema: unknown): boolean =>
  isObject(schema) && (getOwn(schema, 'const') !== undefined || valueAt(schema, ['enum', 'length']) === 1);

function leavesOf(value: unknown, path: Path): { path: Path; value: unknown }[] {
  if (!isObject(value)) return [{ path, value }];
  return Object.entries(value).flatMap(([key, child]) => leavesOf(child, [...path, key]));
}
