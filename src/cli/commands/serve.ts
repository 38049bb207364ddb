import { stateDirOf } from '../../catalog/project-root.js';
import { Host } from '../../server/host.js';
import { DEFAULT_HOSTNAME, DEFAULT_PORT, listen } from '../../server/listen.js';
import { Store } from '../../store/store.js';
import type { ExitCode } from '../exit-code.js';
import { catalogOrReport, projectRoot } from '../project.js';
import { loadSources } from '../sources.js';

interface Options {
  port?: string;
  host?: string;
}

export async function serve({ port, host: hostname = DEFAULT_HOSTNAME }: Options): Promise<ExitCode> {
  const root = projectRoot();
  const catalog = catalogOrReport(root);
  if (!catalog) return 1;
  const { source, options } = await loadSources(root, catalog);
  const host = new Host(source, options, Store.fromEnvironment(stateDirOf(root)));
  console.log(`Listening on ${await listen(host, hostname, Number(port ?? DEFAULT_PORT))}`);
  return 0;
}
