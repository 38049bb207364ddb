// Merges the schemas that an API's tools share, and keeps only those that something uses.
import { getOwn, type JsonObject, setOwn } from '../../base/json.js';
import { mapRefs, SHARED } from '../../schema/references.js';
import type { Schema, Schemas } from '../../schema/schema.js';
import { SCHEMAS_FILE } from '../definitions.js';
import type { Imported } from '../imported.js';
import { edited, toYaml } from './edit.js';
import { hasOutline, isEqual, outlineOf } from './outline.js';
import { baseOf, digestOfFile, hasMissed } from './record.js';
import { namedInFile, namedInValue, reached } from './references.js';
import type { Run } from './run.js';
import { stamped, stampFor, stampIn } from './stamp.js';
import { type Difference, type Merged, threeWay, UNKNOWN } from './three-way.js';
import { picked } from './tool.js';
import type { Texts } from './workspace.js';

const HEADING = "# Schemas that this API's tools share. Importing again updates them.\n";

export class SharedFile {
  readonly file: string;
  /** The schemas that stay as they are, since their changes would break a tool. */
  readonly held = new Set<string>();
  /** Whether the file was changed by an import that the record does not know. */
  readonly isAhead: boolean;
  readonly #digest: string;
  #edited: string[] | undefined;
  #merges: Map<string, Merged> | undefined;
  /** What the file is to hold, if it had to be read. */
  #wanted: JsonObject | undefined;

  constructor(
    private readonly run: Run,
    private readonly theirs: Schemas,
  ) {
    this.file = `${run.folder}/${SCHEMAS_FILE}`;
    this.#digest = digestOfFile(run.workspace.text(this.file) ?? '');
    const stamp = stampIn(run.workspace.text(this.file));
    this.isAhead = stamp !== undefined && stamp !== run.record.stamp;
  }

  /** The file's new text, given the other files' new `texts`. Nothing if it stays as it is. */
  text(texts: Texts): string | undefined {
    this.#wanted = undefined;
    if (texts.size === 0 && this.#isAsRecorded()) return undefined;
    const { workspace, record } = this.run;
    const existing = workspace.read(this.file);
    if (!existing) {
      this.#wanted = this.theirs;
      return Object.keys(this.theirs).length > 0 ? HEADING + toYaml(this.theirs) : undefined;
    }
    // One that a person wrote or changed stays, though nothing uses it.
    const own = Object.keys(existing.value).filter(
      (name) => !hasOutline(existing.value[name], record.schema.get(name)?.base),
    );
    const files = new Set([...workspace.files(), ...texts.keys()].filter((file) => file !== this.file));
    const roots = [...files].flatMap((file) =>
      namedInFile(file, texts.get(file) ?? workspace.text(file) ?? '', this.file),
    );
    const used = this.#reached([...own, ...roots]);
    this.#wanted = {};
    for (const name of Object.keys({ ...existing.value, ...this.theirs }))
      if (used.has(name)) setOwn(this.#wanted, name, this.#valueOf(name));
    if (isEqual(existing.value, this.#wanted)) return undefined;
    const text = edited(existing, this.#wanted);
    // Two branches that each add a tool's schemas would otherwise conflict over the stamp.
    return this.changedAmong([...used]).length > 0 ? stamped(text, this.#stamp()) : text;
  }

  /** The schemas that a file's text leads to. */
  usedBy(file: string, text: string): Set<string> {
    return this.#reached(namedInFile(file, text, this.file));
  }

  /** As when the source renames or inlines a schema in which a person has set a cap. */
  readonly leavesEdits = ({ ours, theirs }: Difference): boolean => {
    const [before, after] = [namedInValue(ours), namedInValue(theirs)];
    if (before.every((name) => after.includes(name))) return false;
    const existing = this.#ours();
    this.#edited ??= [...this.run.record.schema]
      .filter(([name, { base }]) => base !== undefined && !hasOutline(getOwn(existing, name), base))
      .map(([name]) => name);
    if (this.#edited.length === 0) return false;
    const was = reached(before, (name) => getOwn(existing, name));
    const is = reached(after, (name) => getOwn(this.theirs, name));
    return this.#edited.some((name) => was.has(name) && !is.has(name));
  };

  /** Those of `names` whose changes are being taken. One that lost something comes first, as the likeliest to break a tool. */
  changedAmong(names: string[]): string[] {
    const takenIn = (name: string) => (this.held.has(name) ? [] : (this.#merged().get(name)?.taken ?? []));
    const changed = [...new Set(names)].filter((name) => takenIn(name).length > 0);
    return [...new Set([...changed.filter((name) => takenIn(name).some((it) => it.theirs === undefined)), ...changed])];
  }

  /** A text to compile in place of the last `text`, without the changes to `names`. */
  trial(names: string[]): string {
    const ours = this.#ours();
    return JSON.stringify({ ...ours, ...this.#wanted, ...picked(ours, (name) => names.includes(name)) });
  }

  /** Holds back the changes to `names`. Says whether there were any. */
  hold(names: string[]): boolean {
    const changed = this.changedAmong(names);
    for (const name of changed) this.held.add(name);
    return changed.length > 0;
  }

  /** Brings the record up to date with the last `text`, and gives what became of each schema. */
  settle(text: string | undefined): { merges: Map<string, Merged>; dropped: number } {
    const { record, source, workspace } = this.run;
    record.stamp = stampIn(text ?? workspace.text(this.file));
    const wanted = this.#wanted;
    if (!wanted) return { merges: new Map(), dropped: 0 };
    const isSettled = (name: string) => Object.hasOwn(wanted, name) && !this.held.has(name);
    const merges = new Map([...this.#merged()].filter(([name]) => isSettled(name)));
    for (const name of record.schema.keys()) if (!Object.hasOwn(wanted, name)) record.schema.delete(name);
    for (const name of Object.keys(this.theirs).filter(isSettled)) {
      const [entry, merged] = [record.schema.get(name), merges.get(name)];
      const replaced = hasMissed(entry, this.#digest) ? undefined : entry?.replaced;
      record.schema.set(name, {
        source,
        base: outlineOf(this.theirs[name]),
        conflicts: merged?.conflicts.map(({ path }) => path),
        replaced: merged?.taken.length ? this.#digest : replaced,
      });
    }
    const dropped = picked(workspace.read(this.file)?.value ?? {}, (name) => !Object.hasOwn(wanted, name));
    return { merges, dropped: Object.keys(dropped).length };
  }

  /** Spares an update that finds nothing new the parsing of the project's largest file. */
  #isAsRecorded(): boolean {
    const { record, source, workspace } = this.run;
    const entries = [...record.schema].filter(([, entry]) => entry.source === source);
    return (
      workspace.text(this.file) !== undefined &&
      !this.isAhead &&
      entries.length === Object.keys(this.theirs).length &&
      entries.every(
        ([name, entry]) =>
          !entry.conflicts?.length && hasOutline(getOwn(this.theirs, name), baseOf(entry, this.#digest)),
      )
    );
  }

  #stamp(): string {
    return stampFor([outlineOf(this.theirs), [...this.held].sort()]);
  }

  #ours(): JsonObject {
    return this.run.workspace.read(this.file)?.value ?? {};
  }

  #merged(): Map<string, Merged> {
    const { record, overwrite } = this.run;
    if (this.#merges) return this.#merges;
    const hasThisSource = this.isAhead && stampIn(this.run.workspace.text(this.file)) === this.#stamp();
    const baseFor = (name: string) => {
      if (hasThisSource) return outlineOf(this.theirs[name]);
      return this.isAhead ? UNKNOWN : baseOf(record.schema.get(name), this.#digest);
    };
    this.#merges = new Map(
      Object.keys(picked(this.#ours(), (name) => Object.hasOwn(this.theirs, name))).map((name) => {
        const policy = {
          open: record.schema.get(name)?.conflicts,
          overwrites: () => overwrite,
          leavesEdits: this.leavesEdits,
        };
        return [name, threeWay(baseFor(name), this.#ours()[name], this.theirs[name], policy)];
      }),
    );
    return this.#merges;
  }

  #valueOf(name: string): unknown {
    const merged = this.held.has(name) ? undefined : this.#merged().get(name);
    return merged?.value ?? getOwn(this.#ours(), name) ?? getOwn(this.theirs, name);
  }

  #reached(roots: string[]): Set<string> {
    return reached(roots, (name) => this.#valueOf(name));
  }
}

/** Renames the schemas whose names another source of the same API has taken. */
export function withOwnNames(imported: Imported, { record, source }: Run): Imported {
  const isTaken = (name: string) => (record.schema.get(name)?.source ?? source) !== source;
  if (!Object.keys(imported.schemas).some(isTaken)) return imported;
  const nameOf = (name: string): string => {
    let free = name;
    for (let number = 2; isTaken(free) || (free !== name && Object.hasOwn(imported.schemas, free)); number++)
      free = `${name}_${number}`;
    return free;
  };
  const renamed = <S extends Schema>(schema: S) =>
    mapRefs(schema, (ref) => (ref.startsWith(SHARED) ? SHARED + nameOf(ref.slice(SHARED.length)) : ref));
  return {
    ...imported,
    schemas: Object.fromEntries(Object.entries(imported.schemas).map(([name, it]) => [nameOf(name), renamed(it)])),
    operations: imported.operations.map((it) => ({
      ...it,
      input: renamed(it.input),
      output: it.output && renamed(it.output),
    })),
  };
}
