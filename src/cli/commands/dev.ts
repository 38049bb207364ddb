import { execFile } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { PROJECT_FILE } from '../../catalog/model.js';
import { stateDirOf } from '../../catalog/project-root.js';
import { DEFINITION_EXTENSIONS, FOLDERS } from '../../compiler/load/files.js';
import { bind, DEFAULT_HOSTNAME, DEFAULT_PORT } from '../../server/adapters/bind.js';
import { createSignInLink } from '../../store/sign-in-links.js';
import { withStore } from '../deployment.js';
import { createProxy } from '../dev/proxy.js';
import { CODE, Reloader } from '../dev/reloader.js';
import { SerialRunner } from '../dev/serial-runner.js';
import { Servers } from '../dev/servers.js';
import { waitingPage } from '../dev/waiting-page.js';
import { watchProject } from '../dev/watch.js';
import type { ExitCode } from '../exit-code.js';
import { projectRoot } from '../root.js';

const CLI = fileURLToPath(new URL('../main.js', import.meta.url));
/** An editor saves in steps, and the watcher tells of one change to a file in 50 ms, so files are read only after that. */
const SETTLE_MS = 60;
/** Work that can wait leaves the processor to the first requests after a reload. */
const AFTERWARDS_MS = 250;

export async function dev({ port }: { port?: string }): Promise<ExitCode> {
  const root = projectRoot();
  const servers = new Servers(root);
  const reloader = new Reloader(root, servers);
  const saved = new Set<string>();
  // Serving needs nothing from generated/, so that is written afterwards, by a process of its own.
  const generating = new SerialRunner(AFTERWARDS_MS, () => generate(root));
  const preparing = new SerialRunner(AFTERWARDS_MS, async () => void servers.prepare());
  const reloading = new SerialRunner(SETTLE_MS, async () => {
    const files = [...saved];
    saved.clear();
    servers.prepare();
    if (await reloader.reload(files)) generating.ask();
    preparing.ask();
  });
  const earlyLinks = new Set<string>();
  const proxy = createProxy(
    async (forward) => {
      await reloading.current;
      await servers.use(forward);
    },
    waitingPage(earlyLinks, () => servers.problems),
  );
  const origin = await bind(proxy, DEFAULT_HOSTNAME, Number(port ?? DEFAULT_PORT));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => servers.stop().then(() => process.exit(0)));

  await watchProject(root, (file) => {
    const isDefinition =
      FOLDERS.some((it) => file.startsWith(`${it}/`)) &&
      DEFINITION_EXTENSIONS.some((it) => file.toLowerCase().endsWith(it));
    if (!isDefinition && !CODE.test(file) && file !== PROJECT_FILE && !reloader.sources.has(file)) return;
    saved.add(file);
    reloading.ask();
  });
  await reloading.ask();
  await Promise.all([generating.current, preparing.current]);

  const site = () => origin + (servers.url?.pathname.replace(/\/$/, '') ?? '');
  const printLink = async () => {
    const link = await withStore({ stateDir: stateDirOf(root) }, createSignInLink);
    if (!servers.url) earlyLinks.add(link);
    console.log(`Console: ${site()}${link}`);
  };
  console.log(`Listening on ${site()}`);
  console.log("The console's link signs you in once. Press Enter for another.");
  await printLink();
  createInterface({ input: process.stdin }).on('line', () =>
    printLink().catch((error) => console.error(`toolc: ${error.message}`)),
  );
  return 0;
}

/** Its diagnostics have been printed already. */
function generate(root: string): Promise<void> {
  return new Promise((resolve) => {
    execFile(process.execPath, [CLI, 'generate'], { cwd: root, maxBuffer: 2 ** 28 }, (error, _diagnostics, said) => {
      if (error && error.code !== 1) process.stderr.write(said);
      resolve();
    });
  });
}
