// One process of `toolc dev`, which serves one state of the project. Node cannot unload a module, so each reload gets another.
import { SetupError } from '../../base/setup-error.js';
import type { Catalog } from '../../catalog/model.js';
import { stateDirOf } from '../../catalog/project-root.js';
import { enterProject, loadSources, runTypeScript } from '../../contract/sources.js';
import { EXTENSIONS } from '../../platform/index.js';
import { createLog, describeError } from '../../runtime/log.js';
import { withStackRecording } from '../../runtime/observe/stacks.js';
import { DEFAULT_HOSTNAME } from '../../server/adapters/bind.js';
import { listen } from '../../server/adapters/listen.js';
import { Core } from '../../server/core.js';
import { Store } from '../../store/store.js';
import { connect } from '../../store/upkeep.js';
import type { Order, Report } from './servers.js';

let core: Core | undefined;
let problems: string[] = [];
// It has been replaced, or `dev` is gone. Calls that are under way still end, and are recorded.
process.on('disconnect', () => Promise.resolve(core?.close()).finally(() => process.exit(0)));
const [, , root = ''] = process.argv;
const told = new Promise<Catalog>((resolve) =>
  process.on('message', (order: Order) => {
    if ('catalog' in order) resolve(order.catalog);
    else ({ problems } = order);
  }),
);
const report = (it: Report) => new Promise((resolve) => process.send?.(it, resolve));

try {
  // All that does not depend on the catalog is done while there is time.
  enterProject(root);
  const store = Store.fromEnvironment(stateDirOf(root));
  await connect(store).catch(() => {});
  runTypeScript(root);
  const { source, options } = await loadSources(root, await told);
  const log = withStackRecording(options.log ?? createLog(), store);
  core = new Core(source, { ...options, log }, store, EXTENSIONS, { isDev: true, problems: () => problems });
  await report({ url: await listen(core, DEFAULT_HOSTNAME, 0) });
} catch (error) {
  console.error(error instanceof SetupError ? error.message : error);
  await report({
    problem: error instanceof Error && !(error instanceof SetupError) ? describeError(error) : String(error),
  });
  process.exit(2);
}
