import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { SetupError } from '../../base/setup-error.js';
import { count } from '../../base/words.js';
import { actsAsCaller } from '../../catalog/api.js';
import { type Catalog, hasHandler } from '../../catalog/model.js';
import { writeBuild } from '../../compiler/deployment/folder.js';
import { emitBuild, type Program } from '../../compiler/deployment/index.js';
import { render } from '../../compiler/emit/templates.js';
import { METHODS } from '../../methods/registry.js';
import { EXTENSIONS } from '../../platform/index.js';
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
  const shown = (path: string) => relative('.', join(dir, path)) || '.';
  const { files, outside } = await emitBuild(root, catalog, dir, programFor(catalog)).catch((error: Error) => {
    throw new SetupError(error.message);
  });
  const { hasOwnManifest } = writeBuild(dir, files);

  console.error(`Built ${shown('server.js')} with ${count(catalog.tools.length, 'tool')}.`);
  for (const { name, reason } of outside) console.error(`  ${name} is not bundled: it ${reason}.`);
  for (const { name } of catalog.sdk?.packages ?? [])
    if (!outside.some((it) => it.name === name))
      console.error(`  ${name} is under sdk.packages and is not installed, so the tools that call it will fail.`);
  const needs = outside.length > 0 ? 'It needs' : 'For SQLite, it needs';
  console.error(
    hasOwnManifest
      ? `${shown('package.json')} is not of a build, and was kept. Have it list better-sqlite3 for SQLite, and any package above.`
      : `${needs} "npm install" in ${shown('')} where it is deployed.`,
  );
  return 0;
}

/** An extension or a method that this catalog has no use for is left out, with the packages that only it uses. */
function programFor(catalog: Catalog): Program {
  const extensions = EXTENSIONS.filter((it) => it.isOn(catalog, {})).map(({ name }) => `./${name}/index.js`);
  const unused = METHODS.filter((it) => it.isProjectOnly).flatMap(({ name }) => [
    `methods/${name}/import/index.js`,
    ...(catalog.tools.some((tool) => tool[name]) ? [] : [`methods/${name}/run.js`]),
  ]);
  if (!Object.values(catalog.apis ?? {}).some(actsAsCaller)) unused.push('runtime/connections/index.js');
  if (!catalog.tools.some((tool) => tool.task)) unused.push('runtime/tasks/index.js');
  return {
    serve: 'cli/built/serve.js',
    admin: 'cli/built/admin.js',
    replacements: new Map([
      ['platform/index.js', render('build-extensions.js', { extensions })],
      ...unused.map((path) => [path, 'export {};'] as const),
    ]),
  };
}
