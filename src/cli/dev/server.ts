// One process of `toolc dev`, which serves one state of the project. Node cannot unload a module, so each reload gets another.
import { once } from 'node:events';
import { SetupError } from '../../base/setup-error.js';
import type { Catalog } from '../../catalog/model.js';
import { stateDirOf } from '../../catalog/project-root.js';
import { EXTENSIONS } from '../../platform/index.js';
import { DEFAULT_HOSTNAME } from '../../server/adapters/bind.js';
import { listen } from '../../server/adapters/listen.js';
import { Core } from '../../server/core.js';
import { Store } from '../../store/store.js';
import { connect } from '../../store/upkeep.js';
import { enterProject, loadSources, runTypeScript } from '../sources.js';

let core: Core | undefined;
// It has been replaced, or `dev` is gone. Calls that are under way still end, and are recorded.
process.on('disconnect', () => Promise.resolve(core?.close()).finally(() => process.exit(0)));
const [, , root = ''] = process.argv;
const told = once(process, 'message');

try {
  // All that does not depend on the catalog is done while there is time.
  enterProject(root);
  const store = Store.fromEnvironment(stateDirOf(root));
  await connect(store).catch(() => {});
  runTypeScript(root);
  const [catalog] = await told;
  const { source, options } = await loadSources(root, catalog as Catalog);
  core = new Core(source, options, store, EXTENSIONS, { isDev: true });
  process.send?.(await listen(core, DEFAULT_HOSTNAME, 0));
} catch (error) {
  console.error(error instanceof SetupError ? error.message : error);
  process.exit(2);
}
