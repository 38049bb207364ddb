import { describe } from 'vitest';
import { migrations } from './migrations.js';
import { replicas } from './replicas.js';
import { retries } from './retries.js';
import { signIn } from './sign-in.js';
import { storedTools } from './stored-tools.js';
import { upkeep } from './upkeep.js';

/** What must hold on either store, and is quick to show. */
export function storeSuite(project, store) {
  for (const [name, part] of Object.entries({
    retries,
    upkeep,
    replicas,
    migrations,
    'stored tools': storedTools,
    'sign-in': signIn,
  }))
    describe(name, () => part(project, store));
}
