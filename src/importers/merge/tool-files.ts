// What an import makes of one operation's files.

import { posix } from 'node:path';
import { type JsonObject, valueAt } from '../../base/json.js';
import { distinctBy } from '../../base/lists.js';
import { mapRefs } from '../../schema/references.js';
import type { Schema } from '../../schema/schema.js';
import { type Draft, SCHEMAS_FILE } from '../definitions.js';
import type { MergeRules } from '../imported.js';
import { digestsOf, driftOf } from './drift.js';
import { edited, toYaml } from './edit.js';
import type { Match } from './matching.js';
import { hasOutline, isEqual } from './outline.js';
import { baseOf, digestOfFile, type Entry } from './record.js';
import type { Run } from './run.js';
import type { SharedFile } from './shared-file.js';
import { stamped, stampFor, stampIn } from './stamp.js';
import { type Merged, UNKNOWN } from './three-way.js';
import { baseOfTool, type MergedMethod, mergeTool } from './tool.js';
import type { Existing } from './workspace.js';

export interface ToolFile extends Merged<JsonObject> {
  file: string;
  /** Missing for a new tool. */
  existing?: Existing;
  /** Missing if the file stays as it is. */
  text?: string;
  /** Whether nothing tells a person's changes from the source's. */
  isUnrecorded?: boolean;
  /** The source's description, if it is not the tool's, and the source has changed it. */
  description?: { text: string; isOld: boolean };
}

export interface OperationFiles {
  draft: Draft;
  match: Match;
  files: ToolFile[];
  /** The watched parts that the source has changed, under a tool that still calls it. */
  drift: ReturnType<typeof driftOf>;
  /** For the record, once the files are written. */
  entry: Entry;
}

export function filesOf(draft: Draft, match: Match, run: Run, shared: SharedFile, rules?: MergeRules): OperationFiles {
  const { definition, operation } = draft;
  const earlier = run.record.operation.get(match.former);
  const [name] = Object.keys(operation.method ?? {});
  const method = name === undefined ? undefined : { name, ...rules };
  const files =
    match.tools.length > 0
      ? match.tools.map((it) => mergedFile(it, definition, method, earlier, run, shared))
      : [newFile(draft, run)];
  const digests = (some: ToolFile[]) => some.flatMap(({ existing }) => (existing ? digestOfFile(existing.text) : []));
  const isCurrent = files.every(({ existing, isUnrecorded }) => existing && !isUnrecorded);
  const conflicts = files.flatMap((it) => [
    ...it.conflicts.map(({ path }) => path),
    ...(it.description ? [['description']] : []),
  ]);
  const entry = {
    source: run.source,
    name: operation.name,
    base: baseOfTool(definition),
    watched: digestsOf(operation),
    stamps: files.map(({ text, existing }) => stampIn(text ?? existing?.text) ?? '').join('') || undefined,
    conflicts: distinctBy(conflicts, JSON.stringify),
    replaced: digests(files.filter(({ text }) => text)).join('') || (isCurrent ? earlier?.replaced : undefined),
  };
  const isCalled = match.tools.some(({ value }) => name !== undefined && name in value);
  return { draft, match, files, entry, drift: isCalled ? driftOf(entry.watched, earlier?.watched) : undefined };
}

function newFile({ definition, guess }: Draft, { folder }: Run): ToolFile {
  const doubts = (guess.doubts ?? []).map((doubt) => `# ${doubt.replace(/[\p{C}\s]+/gu, ' ').trim()}\n`).join('');
  const text = toYaml(definition).replace(/(?<=\n)class:/, (key) => doubts + key);
  return { file: `${folder}/${definition.name}.yaml`, text, value: definition, taken: [], conflicts: [] };
}

function mergedFile(
  existing: Existing,
  definition: JsonObject,
  method: MergedMethod | undefined,
  entry: Entry | undefined,
  run: Run,
  { leavesEdits }: SharedFile,
): ToolFile {
  const { file } = existing;
  const base = baseFor(existing.text, definition, entry);
  // The source and the record name the shared file as a tool beside it does.
  const path = posix.relative(posix.dirname(file), posix.join(run.folder, SCHEMAS_FILE));
  const ours = renamingFile(existing.value, path, SCHEMAS_FILE);
  const merged = mergeTool(base, ours, definition, method, {
    open: entry?.conflicts,
    overwrites: () => run.overwrite,
    leavesEdits,
  });
  const value = { ...renamingFile(merged.value, SCHEMAS_FILE, path), imported: definition.imported };

  const text = String(definition.description);
  const isOld = hasOutline(text, valueAt(base, ['description']));
  const isOpen = entry?.conflicts?.some(([key]) => key === 'description');
  return {
    ...merged,
    file,
    existing,
    value,
    text: isEqual(existing.value, value)
      ? undefined
      : stamped(edited(existing, value), stampFor(baseOfTool(definition))),
    isUnrecorded: base === UNKNOWN,
    description: String(ours.description).trim() !== text && (!isOld || isOpen) ? { text, isOld } : undefined,
  };
}

function baseFor(text: string, definition: JsonObject, entry: Entry | undefined): unknown {
  const stamp = stampIn(text);
  if (!stamp || String(entry?.stamps).includes(stamp)) return baseOf(entry, digestOfFile(text));
  // The record is of another import than the file, which may have had this very source.
  const outline = baseOfTool(definition);
  return stamp === stampFor(outline) ? outline : UNKNOWN;
}

/** Swaps two names in a tool's references, so that doing it again undoes it. */
function renamingFile(tool: JsonObject, one: string, other: string): JsonObject {
  if (one === other) return tool;
  const swap = (ref: string) => ref.replace(/^[^#]+/, (file) => (file === one ? other : file === other ? one : file));
  const sides = ['input', 'output'].filter((side) => tool[side] !== undefined);
  return { ...tool, ...Object.fromEntries(sides.map((side) => [side, mapRefs(tool[side] as Schema, swap)])) };
}
