import { isObject, type JsonObject } from '../../../base/json.js';
import { distinctBy } from '../../../base/lists.js';
import { ImportError, type Imported, type Operation } from '../../../importers/imported.js';
import { wordsOf } from '../../../importers/names.js';
import type { Documents } from './documents.js';
import type { Written } from './evidence.js';
import { entriesIn, listIn, text } from './values.js';

/** The methods that a tool can use. */
export const EFFECTS = new Map<string, Operation['effect']>([
  ['get', 'safe'],
  ['head', 'safe'],
  ['options', 'safe'],
  ['query', 'safe'],
  ['post', 'creates'],
  ['put', 'changes'],
  ['patch', 'changes'],
  ['delete', 'changes'],
]);

/** An operation that has been found and named, and not read yet. */
export interface Listed extends Written, Pick<Operation, 'id' | 'name'> {
  tags: string[];
  /** Why it cannot be a tool. */
  flaw?: string;
}

/** Runs `work`, and lists `id` as skipped if the description is at fault. */
export function orSkip(skipped: Imported['skipped'], id: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof ImportError || error instanceof RangeError)) throw error;
    skipped.push({ id, reason: error.message });
  }
}

export function listOperations(documents: Documents): { operations: Listed[]; skipped: Imported['skipped'] } {
  const { root } = documents;
  const operations: Listed[] = [];
  const skipped = [...entriesIn(root.webhooks), ...entriesIn(root['x-webhooks'])].map(([name]) => ({
    id: `webhook ${name}`,
    reason: 'the API sends it, so there is nothing to call',
  }));
  const parents = new Map(
    listIn(root.tags)
      .filter(isObject)
      .map((tag) => [String(tag.name), text(tag.parent)]),
  );

  // Azure keeps under x-ms-paths the operations that share a path. The query in such a key only tells them apart.
  const paths = [
    ...entriesIn(root.paths).map(([label, written]) => ({ label, written, path: label })),
    ...entriesIn(root['x-ms-paths']).map(([label, written]) => ({ label, written, path: label.replace(/\?.*/, '') })),
  ];
  for (const { label, written, path } of paths) {
    if (path.startsWith('x-')) continue;
    orSkip(skipped, label, () => {
      const item = documents.follow(written);
      const fixed = Object.entries(item).filter(([key]) => EFFECTS.has(key) || key === 'trace');
      for (const [key, value] of [...fixed, ...entriesIn(item.additionalOperations)]) {
        const method = key.toLowerCase();
        const operation = isObject(value) ? value : {};
        const name =
          [text(operation.operationId)].find((it) => it && wordsOf(it).length > 0) ??
          `${method} ${path.replace(/\{/g, 'by ').replaceAll(/[/.]/g, ' ')}`;
        // An operation belongs to the tags that its own are nested under.
        const tags = new Set(listIn(operation.tags).map(String));
        for (const tag of tags) tags.add(parents.get(tag) ?? tag);
        const flaw = !isObject(value)
          ? 'it is not a mapping'
          : EFFECTS.has(method)
            ? undefined
            : 'its method is not one that a tool can use';
        operations.push({
          id: `${key.toUpperCase()} ${label}`,
          name,
          tags: [...tags],
          path,
          item,
          method,
          operation,
          flaw,
        });
      }
    });
  }
  return { operations, skipped };
}

/** An operation's parameters, followed, with those of its path that it does not replace. */
export function parametersOf({ item, operation }: Written, documents: Documents): JsonObject[] {
  const followed = [...listIn(item.parameters), ...listIn(operation.parameters)].map((it) => documents.follow(it));
  return distinctBy(followed, (it) => `${it.in} ${it.name}`);
}
