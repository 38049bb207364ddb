import { findProjectRoot, stateDirOf } from '../catalog/project-root.js';
import { Store } from '../store/store.js';

/** Opens the store for one command. Outside a project, the environment must name it. */
export async function withStore<T>(work: (store: Store) => Promise<T>): Promise<T> {
  const root = findProjectRoot(process.cwd());
  const store = Store.fromEnvironment(root && stateDirOf(root));
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}
