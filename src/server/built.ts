import { SetupError } from '../base/setup-error.js';
import { Store } from '../store/store.js';
import { DEFAULT_HOSTNAME, DEFAULT_PORT } from './bind.js';
import { Core } from './core.js';
import { listen } from './listen.js';
import { optionsOf, type ToolSource } from './options.js';

/** The whole of `build/server.js`: serves on `HOST` and `PORT`, with the options that `setup` exports. */
export async function runBuiltServer(source: ToolSource, setup: object): Promise<void> {
  try {
    const core = new Core(source, optionsOf(setup), Store.fromEnvironment(undefined));
    const url = await listen(core, process.env.HOST || DEFAULT_HOSTNAME, Number(process.env.PORT || DEFAULT_PORT));
    console.log(`Listening on ${url}`);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(error.message);
    process.exit(2);
  }
}
