import { posix } from 'node:path';
import { type Draft, importedAs } from './definitions.js';
import type { Existing } from './files.js';
import { nameAll } from './names.js';

export interface Earlier {
  /** The file that an earlier import wrote for each draft that has one. */
  files: Map<Draft, Existing>;
  /** The tools whose operations the source no longer has. */
  vanished: Existing[];
}

/** Finds the drafts among a project's `tools`. `known` is every operation of the source, imported or not. */
export function findEarlier(api: string, drafts: Draft[], known: { id: string }[], tools: Existing[]): Earlier {
  const idOf = ({ value }: Existing) => String(value.imported);
  const byId = new Map(tools.map((it) => [idOf(it), it]));
  const ids = new Set(known.map((it) => importedAs(api, it)));
  const lost = new Set(tools.filter((it) => idOf(it).startsWith(importedAs(api, { id: '' })) && !ids.has(idOf(it))));
  const names = nameAll(
    drafts.map(({ operation }) => operation),
    api,
    new Set(),
  );

  /** Only the path may differ: under another method, the class that a person gave the tool would not hold. */
  function moved({ operation }: Draft, name: string | undefined): Existing | undefined {
    const start = importedAs(api, { id: `${operation.id.split(' ')[0]} ` });
    const found = [...lost].find(
      (it) => idOf(it).startsWith(start) && (it.value.name === name || posix.parse(it.file).name === name),
    );
    if (found) lost.delete(found);
    return found;
  }

  const files = new Map<Draft, Existing>();
  for (const [index, draft] of drafts.entries()) {
    const found = byId.get(importedAs(api, draft.operation)) ?? moved(draft, names[index]);
    if (found) files.set(draft, found);
  }
  return { files, vanished: [...lost] };
}
