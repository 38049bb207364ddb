import { once } from 'node:events';
import { type FSWatcher, watch } from 'chokidar';
import { pathFrom } from '../../base/paths.js';

const UNWATCHED = /(^|\/)(node_modules|\.[^/]+)(\/|$)|^(generated|build|dist|coverage)(\/|$)/;

/** Tells of each file that is saved, made or removed, by its path from the project's root. */
export async function watchProject(root: string, onChange: (file: string) => void): Promise<FSWatcher> {
  const fileOf = (path: string) => pathFrom(root, path);
  const watcher = watch(root, {
    ignoreInitial: true,
    ignorePermissionErrors: true,
    ignored: (path) => UNWATCHED.test(fileOf(path)),
  });
  watcher.on('all', (event, path) => event.endsWith('Dir') || onChange(fileOf(path)));
  watcher.on('error', (error) => console.error(`toolc: Some changes may be missed. ${(error as Error).message}`));
  await once(watcher, 'ready').catch(() => {});
  return watcher;
}
