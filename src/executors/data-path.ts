import { valueAt } from '../catalog/json.js';
import { Bytes, ExecutionError } from './execution.js';

/** The keys of `data.items[0].name`, with or without `$.` before it. */
export function keysOf(dataPath: string): string[] {
  return dataPath
    .replace(/^\$(?=[.[]|$)/, '')
    .split(/[.[\]]+/)
    .filter(Boolean);
}

/** Makes the function that gives that part of a reply. */
export function picker(dataPath: string): (reply: unknown) => unknown {
  const path = keysOf(dataPath);
  return (reply) => {
    const found = valueAt(reply, path);
    if (found !== undefined) return found;
    if (path.some((_, depth) => valueAt(reply, path.slice(0, depth)) === null)) return null;
    throw new ExecutionError('upstream_error', `The reply has nothing at ${dataPath}.`, {
      outside: reply instanceof Bytes ? undefined : JSON.stringify(reply),
    });
  };
}
