import type { Settings } from '../catalog/model.js';
import { Store } from '../store/store.js';

/** What an admin command works on: the project that `toolc` runs in, or a build. */
export interface Deployment {
  /** What a person types before a command's name. */
  program: string;
  /** Where the store is, unless the environment names one. */
  stateDir: string | undefined;
  settings(): Promise<Settings>;
}

/** Opens the store for one command. */
export async function withStore<T>(
  { stateDir }: Pick<Deployment, 'stateDir'>,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  const store = Store.fromEnvironment(stateDir);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}
