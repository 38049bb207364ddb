import { hash } from 'node:crypto';
import type { Path } from '../../base/json.js';
import { type ChangeClass, type ChangeCode, CLASSES, type Note, RULES } from './rules.js';

export interface Change {
  class: ChangeClass;
  code: ChangeCode;
  /** The tool that the message and the witness speak of, or `prompt:NAME`. Missing for a change in `toolc.yaml`. */
  tool?: string;
  /** All the tools that have the change, where that is more than one. */
  tools?: string[];
  message: string;
  /** Where it is in the tool's definition, or in `toolc.yaml`. */
  path: Path;
  /** A value that one side's schema takes and the other's refuses. */
  witness?: unknown;
  /** Names this change of these tools, for `breaking.accept` in `toolc.yaml`. */
  fingerprint: string;
  /** Whether the new catalog accepts it. */
  accepted: boolean;
}

export type ToolNote = Note & { tool?: string };

/** It starts with a letter, so that YAML never reads it as a number. */
function fingerprintOf(facts: unknown[]): string {
  return `c${hash('sha256', JSON.stringify(facts)).slice(0, 11)}`;
}

/** One finding for each edit, however many tools have what was edited. The gravest come first. */
export function findingsOf(notes: ToolNote[], accept: ReadonlySet<string>): (Change & Pick<Note, 'node'>)[] {
  const groups = new Map<string, Map<string, ToolNote>>();
  for (const note of notes) {
    const own = fingerprintOf([note.code, note.tool, note.message, note.identity]);
    const key = note.site === undefined ? own : `${note.code} ${note.site}`;
    groups.set(key, (groups.get(key) ?? new Map()).set(own, note));
  }
  return [...groups.values()]
    .map((group) => {
      const [fingerprints, members] = [[...group.keys()].sort(), [...group.values()]];
      const [plainest] = members.toSorted(
        (a, b) => Number('witness' in b) - Number('witness' in a) || a.message.length - b.message.length,
      );
      const { code, tool, identity, site, ...note } = plainest as ToolNote;
      const tools = [...new Set(members.map((it) => it.tool as string))].sort();
      const fingerprint = group.size === 1 ? (fingerprints[0] as string) : fingerprintOf(fingerprints);
      return {
        class: RULES[code],
        code,
        tool,
        ...(tools.length > 1 && { tools }),
        ...note,
        fingerprint,
        accepted: accept.has(fingerprint) || fingerprints.every((it) => accept.has(it)),
      };
    })
    .sort((a, b) => CLASSES.indexOf(a.class) - CLASSES.indexOf(b.class));
}
