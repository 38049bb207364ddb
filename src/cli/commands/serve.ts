import { PassThrough } from 'node:stream';
import { Failure } from '../../base/failures.js';
import { SetupError } from '../../base/setup-error.js';
import type { Catalog } from '../../catalog/model.js';
import { stateDirOf } from '../../catalog/project-root.js';
import { enterProject, loadSources } from '../../contract/sources.js';
import { preloadMethods } from '../../methods/preload.js';
import { EXTENSIONS } from '../../platform/index.js';
import type { Caller } from '../../runtime/caller.js';
import { toCaller } from '../../runtime/credentials.js';
import { refuseToolsets } from '../../runtime/listing.js';
import { flushSpans } from '../../runtime/observe/tracing.js';
import { DEFAULT_HOSTNAME, DEFAULT_PORT } from '../../server/adapters/bind.js';
import { listen, surviveStrayErrors } from '../../server/adapters/listen.js';
import { Core } from '../../server/core.js';
import { parseListQuery } from '../../server/list-query.js';
import { claimStdout, serveStdio } from '../../server/mcp/stdio.js';
import { Store } from '../../store/store.js';
import { connect } from '../../store/upkeep.js';
import type { ExitCode } from '../exit-code.js';
import { projectOrReport } from '../project.js';
import { projectRoot } from '../root.js';
import { chosenScopes, type ScopeChoice } from '../scopes.js';

interface Options extends ScopeChoice {
  port?: string;
  host?: string;
  stdio?: boolean;
  mock?: boolean;
  toolsets?: string[];
  format?: string;
  mode?: string;
  strict?: boolean;
}

export async function serve(options: Options): Promise<ExitCode> {
  // Before anything of the project's is loaded, since a module may print as it loads.
  const send = options.stdio ? claimStdout() : undefined;
  const root = projectRoot();
  const { catalog } = await projectOrReport(root);
  if (!catalog) return 1;
  const mock = options.mock ? await (await import('../mock-host.js')).mockHost(root, catalog) : undefined;
  const core = mock?.core ?? (await hostFor(root, catalog));
  if (!send) {
    console.log(
      `Listening on ${await listen(core, options.host ?? DEFAULT_HOSTNAME, Number(options.port ?? DEFAULT_PORT))}`,
    );
    if (mock) console.log(`Every tool is mocked. This key has every scope, until the server stops: ${mock.secret}`);
    return 0;
  }

  const { toolsets = [], format = '', mode = '', strict = false } = options;
  const query = parseListQuery(
    String(new URLSearchParams({ format, mode, strict: String(strict), toolsets: toolsets.join() })),
    'mcp',
    catalog.mode,
  );
  if (query instanceof Failure) throw new SetupError(query.message);
  const refusal = refuseToolsets(catalog, toolsets);
  if (refusal) throw new SetupError(refusal.message);
  const identify = await stdioIdentity(core, options);
  surviveStrayErrors(core.log);
  await connect(core.store);
  // Whether the client closes the pipe or sends a signal, calls that are under way end and are recorded.
  const input = process.stdin.pipe(new PassThrough());
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.stdin.unpipe(input) && input.end());
  await serveStdio(core, input, { identify, query, send });
  await Promise.allSettled([core.close(), flushSpans()]);
  // A handler may have left a timer or a connection open, and the client is waiting for this process to end.
  return process.exit(0);
}

async function hostFor(root: string, catalog: Catalog): Promise<Core> {
  enterProject(root);
  const { source, options } = await loadSources(root, catalog);
  await preloadMethods(catalog);
  return new Core(source, options, Store.fromEnvironment(stateDirOf(root)), EXTENSIONS);
}

async function stdioIdentity(core: Core, choice: Options): Promise<() => Promise<Caller | undefined>> {
  const scopes = chosenScopes(core.catalog, choice) ?? (choice.mock ? Object.keys(core.catalog.scopes) : undefined);
  const secret = choice.mock ? undefined : process.env.TOOLC_API_KEY;
  if (scopes && secret) throw new SetupError('Give either TOOLC_API_KEY or --preset or --scopes, and not both.');
  if (scopes) {
    const caller = toCaller({ org: 'default', credentialId: 'stdio', scopes });
    return async () => caller;
  }
  if (!secret) throw new SetupError('Say what the client may do: set TOOLC_API_KEY, or pass --preset or --scopes.');
  if (!(await core.authenticator.credentials.identify(secret)))
    throw new SetupError('The key in TOOLC_API_KEY is unknown, expired or revoked.');
  return async () => core.authenticator.credentials.identify(secret);
}
