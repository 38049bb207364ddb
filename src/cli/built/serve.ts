import { BUILD_FOLDER, findPackage } from '../../base/package-files.js';
import { SetupError } from '../../base/setup-error.js';
import { listOf } from '../../base/words.js';
import { preloadMethods } from '../../methods/preload.js';
import { EXTENSIONS } from '../../platform/index.js';
import { DEFAULT_HOSTNAME, DEFAULT_PORT } from '../../server/adapters/bind.js';
import { listen } from '../../server/adapters/listen.js';
import { Core } from '../../server/core.js';
import { optionsOf, type ToolSource } from '../../server/options.js';
import { Store } from '../../store/store.js';

type Project = Pick<ToolSource, 'handlers'> & { setup: object };

/** What a build's `server.js` does when it is given no command. `packages` are the project's that were not bundled. */
export async function serve(catalog: unknown, packages: string[], loadProject: () => Promise<Project>): Promise<void> {
  try {
    const missing = packages.filter((name) => !findPackage(name, BUILD_FOLDER as string));
    if (missing.length > 0)
      throw new SetupError(`This server needs ${listOf(missing, 'and')}. Run "npm install" in ${BUILD_FOLDER}.`);
    const { handlers, setup } = await loadProject();
    const core = new Core({ catalog, handlers }, optionsOf(setup), Store.fromEnvironment(undefined), EXTENSIONS);
    await preloadMethods(core.catalog);
    const url = await listen(core, process.env.HOST || DEFAULT_HOSTNAME, Number(process.env.PORT || DEFAULT_PORT));
    console.log(`Listening on ${url}`);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(error.message);
    process.exit(2);
  }
}
