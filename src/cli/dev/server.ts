// One process of `toolc dev`, which serves one state of the project. Node cannot unload a module, so each reload gets another.
import { once } from 'node:events';
import type { Catalog } from '../../catalog/model.js';
import { stateDirOf } from '../../catalog/project-root.js';
import { SetupError } from '../../catalog/setup-error.js';
import { DEFAULT_HOSTNAME } from '../../server/bind.js';
import { Host } from '../../server/host.js';
import { listen } from '../../server/listen.js';
import { Store } from '../../store/store.js';
import { enterProject, loadSources } from '../sources.js';

let host: Host | undefined;
// It has been replaced, or `dev` is gone. Calls that are under way still end, and are recorded.
process.on('disconnect', () => Promise.resolve(host?.close()).finally(() => process.exit(0)));
const [{ root, catalog }] = (await once(process, 'message')) as [{ root: string; catalog: Catalog }];

try {
  enterProject(root);
  const { source, options } = await loadSources(root, catalog);
  host = new Host(source, options, Store.fromEnvironment(stateDirOf(root)), { isDev: true });
  process.send?.(await listen(host, DEFAULT_HOSTNAME, 0));
} catch (error) {
  console.error(error instanceof SetupError ? error.message : error);
  process.exit(2);
}
