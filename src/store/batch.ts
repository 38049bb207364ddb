import type { Database } from './driver.js';
import type { Store } from './store.js';

/** Keeps a statement well within the number of parameters that either database takes. */
const MAX_BATCH_SIZE = 500;

/** Makes a function that writes one item, where the items that are waiting at the same time share one statement. */
export function batched<Item, Result>(
  store: Store,
  writeAll: (db: Database, items: Item[]) => Promise<Result>,
  isAtomic = false,
): (item: Item) => Promise<Result> {
  let open: { items: Item[]; result: Promise<Result> } | undefined;

  function start(): NonNullable<typeof open> {
    const items: Item[] = [];
    const seal = () => {
      if (open?.items === items) open = undefined;
    };
    const result = store.write((db) => {
      seal();
      return writeAll(db, items);
    }, isAtomic);
    result.catch(seal);
    return { items, result };
  }

  return (item) => {
    if (open === undefined || open.items.length === MAX_BATCH_SIZE) open = start();
    open.items.push(item);
    return open.result;
  };
}
