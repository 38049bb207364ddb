import { relative } from 'node:path';
import type { Catalog } from '../../catalog/model.js';
import { addAdminCommands } from '../admin-commands.js';
import { program, run } from '../program.js';

/** What a build's `server.js` does when it is given a command. As its server has, it has no default store. */
export function administer(readCatalog: () => Catalog): Promise<void> {
  const name = `node ${relative('.', process.argv[1] as string)}`;
  const commandLine = program(name).usage('$0 [command]\n\nServe the tools, or with a command work on their store.');
  const deployment = { program: name, stateDir: undefined, settings: async () => readCatalog() };
  return run(addAdminCommands(commandLine, async () => deployment));
}
