/** One item of each source in turn, until all have run out. */
export function* inTurn<T>(sources: Iterator<T>[]): Generator<T> {
  const live = new Set(sources);
  while (live.size > 0) {
    for (const source of live) {
      const next = source.next();
      if (next.done) live.delete(source);
      else yield next.value;
    }
  }
}

export function* take<T>(items: Iterable<T>, most: number): Generator<T> {
  let left = most;
  for (const item of items) {
    if (left-- === 0) return;
    yield item;
  }
}
