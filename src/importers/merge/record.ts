// The record of the last import. It has a line for each operation and schema, in a fixed order, so that git can merge it.
import { isObject, type JsonObject, type Path } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import { digest } from './outline.js';
import { UNKNOWN } from './three-way.js';

export const RECORD_FILE = '_imported.jsonl';
const VERSION = 1;
const HEADING = { version: VERSION, about: 'What toolc import last read, by which it tells your edits. Commit it.' };
const KINDS = ['api', 'operation', 'schema'] as const;

export interface Entry {
  /** The saved source that it came from. */
  source: string;
  /** What the source calls an operation, by which it is found after its path has changed. */
  name?: string;
  /** The outline of what the source said. An operation without a tool has none. */
  base?: unknown;
  /** The digest of each part of an operation that is watched for drift. */
  watched?: Record<string, string>;
  /** Where both sides changed and ours stayed. */
  conflicts?: Path[];
  /** Whether an operation has no tool because it could not be imported. */
  skipped?: boolean;
  /** The digest of the file before an import last changed it. Finding that again shows that the file missed the import. */
  replaced?: string;
  /** The stamps in an operation's files. */
  stamps?: string;
}

export interface ImportRecord extends Record<(typeof KINDS)[number], Map<string, Entry>> {
  state: 'whole' | 'missing' | 'damaged';
  /** The operations that an interrupted import was adding. */
  unfinished?: string[];
  /** The stamp in the shared schemas' file. */
  stamp?: string;
}

/** Takes what can be trusted. A line that is lost only makes the next import keep and report more. */
export function parseRecord(text: string | undefined, file: string): ImportRecord {
  const record: ImportRecord = { state: 'missing', api: new Map(), operation: new Map(), schema: new Map() };
  if (text === undefined) return record;
  const lines = text.split(/\r\n?|\n/).flatMap((line) => line.trim() || []);
  record.state = parseLine(lines[0] ?? '')?.version === VERSION ? 'whole' : 'damaged';
  let source = '';
  let isDisputed = false;
  for (const line of lines) {
    if (/^(<{7}|>{7})/.test(line)) isDisputed = line.startsWith('<');
    const fields = parseLine(line) ?? {};
    const kind = KINDS.find((it) => typeof fields[it] === 'string');
    if (kind) {
      const key = kind === 'api' ? apiKey(source, String(fields.api)) : String(fields[kind]);
      const { name, skipped, base, conflicts, replaced, stamps, watched } = fields as Partial<Entry>;
      const isSound = !isDisputed && !record[kind].has(key) && [conflicts ?? []].flat().every(Array.isArray);
      record[kind].set(key, { source, name, skipped, ...(isSound && { base, conflicts, replaced, stamps, watched }) });
      if (!isSound) record.state = 'damaged';
    } else if (typeof fields.source === 'string') source = fields.source;
    else if (typeof fields.stamp === 'string') record.stamp = fields.stamp;
    else if (Array.isArray(fields.unfinished)) record.unfinished = fields.unfinished;
    else if (Number(fields.version) > VERSION)
      throw new SetupError(`${file} was written by a newer toolc. Upgrade toolc to import again.`);
    else if (fields.version !== VERSION) record.state = 'damaged';
  }
  return record;
}

/** Each source of an API has its own say on the API's entry. */
export const apiKey = (source: string, api: string): string => `${api} ${source}`;

function parseLine(line: string): JsonObject | undefined {
  try {
    return [JSON.parse(line)].find(isObject);
  } catch {
    return undefined;
  }
}

export function formatRecord(record: ImportRecord): string {
  const entries = KINDS.flatMap((kind) =>
    [...record[kind]].sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, entry]) => ({ kind, key, ...entry })),
  );
  const sections = [...new Set(entries.map(({ source }) => source))].sort().flatMap((source) => [
    { source },
    ...entries
      .filter((entry) => entry.source === source)
      .map(({ kind, key, name, skipped, conflicts, replaced, stamps, watched, base }) => ({
        [kind]: kind === 'api' ? key.split(' ')[0] : key,
        name,
        skipped,
        conflicts: conflicts?.length ? conflicts : undefined,
        replaced,
        stamps,
        watched,
        base,
      })),
  ]);
  return [HEADING, ...(record.stamp ? [{ stamp: record.stamp }] : []), ...sections]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join('');
}

/** The record while files are being written: without this, a tool that was never written would look deleted. */
export function markUnfinished(text: string | undefined, adding: string[]): string {
  return `${text?.trimEnd() ?? JSON.stringify(HEADING)}\n${JSON.stringify({ unfinished: adding })}\n`;
}

export const digestOfFile = (text: string): string => digest(text.replaceAll('\r', ''));

/** Whether a file is as it was before the import that `entry` records, as when only one of the two was checked out. */
export const hasMissed = (entry: Entry | undefined, fileDigest: string): boolean =>
  String(entry?.replaced).includes(fileDigest);

export const baseOf = (entry: Entry | undefined, fileDigest: string): unknown =>
  hasMissed(entry, fileDigest) ? UNKNOWN : (entry?.base ?? UNKNOWN);
