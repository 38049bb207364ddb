import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { SetupError } from '../../base/setup-error.js';
import { count } from '../../base/words.js';
import { hasHandler } from '../../catalog/model.js';
import { bundleServer } from '../../compiler/build.js';
import { createMissing } from '../../compiler/write.js';
import type { ExitCode } from '../exit-code.js';
import { projectOrReport } from '../project.js';
import { projectRoot } from '../root.js';

export async function build({ out }: { out?: string }): Promise<ExitCode> {
  const root = projectRoot();
  const { catalog } = await projectOrReport(root);
  if (!catalog) return 1;
  const missing = catalog.tools.filter(hasHandler).find(({ handler }) => !existsSync(join(root, handler)));
  if (missing)
    throw new SetupError(`The handler ${missing.handler} does not exist. Run "toolc generate" to create it.`);

  const dir = out === undefined ? join(root, 'build') : resolve(out);
  const manifest = join(dir, 'package.json');
  if (existsSync(manifest) && /"type"\s*:\s*"commonjs"/.test(readFileSync(manifest, 'utf8'))) {
    const why = `${relative('.', manifest)} would have node run the server as CommonJS, and it is a module`;
    throw new SetupError(`${why}. Give --out a folder of its own.`);
  }

  const files = await bundleServer(root, catalog, join(dir, 'server.js')).catch((error: Error) => {
    throw new SetupError(error.message);
  });
  mkdirSync(dir, { recursive: true });
  for (const [path, text] of files) writeFileSync(path, text);
  // The server is a module even where the project around it is CommonJS.
  createMissing(dir, new Map([['package.json', '{ "type": "module" }\n']]));
  console.error(`Built ${relative('.', join(dir, 'server.js'))} with ${count(catalog.tools.length, 'tool')}.`);
  return 0;
}
