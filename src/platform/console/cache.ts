import { LRUCache } from 'lru-cache';
import type { ConsoleServer } from './request.js';

type Cache<T extends object> = LRUCache<string, T, () => Promise<T>>;

/** A cache for each server. Those who ask for a value while it is being made wait for the same one. */
export function cachePerServer<T extends object>(maxSize: number, sizeCalculation: (value: T, key: string) => number) {
  const caches = new WeakMap<ConsoleServer, Cache<T>>();
  return (server: ConsoleServer): Cache<T> => {
    const cache: Cache<T> =
      caches.get(server) ??
      new LRUCache({
        maxSize,
        sizeCalculation,
        fetchMethod: (_key, _stale, { context: make }) => make(),
        ignoreFetchAbort: true,
      });
    caches.set(server, cache);
    return cache;
  };
}
