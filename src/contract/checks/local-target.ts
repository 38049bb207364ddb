import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getOwn, type JsonObject } from '../../base/json.js';
import { quote } from '../../base/shell.js';
import { actsAsCaller } from '../../catalog/api.js';
import { claimOf } from '../../catalog/claims.js';
import { type Catalog, hasHandler, type Tool } from '../../catalog/model.js';
import { isDerived } from '../../catalog/proposals.js';
import { EXTENSIONS } from '../../platform/index.js';
import { ArgumentReader } from '../../runtime/arguments.js';
import type { Context } from '../../runtime/context.js';
import { toCaller } from '../../runtime/credentials.js';
import { NotImplemented } from '../../runtime/errors.js';
import type { Log } from '../../runtime/log.js';
import { Methods } from '../../runtime/methods.js';
import { type Implementation, type Loaded, loadHandler } from '../../runtime/served-tool.js';
import { Validator } from '../../schema/validator.js';
import { handleNode } from '../../server/adapters/node-handler.js';
import { Core } from '../../server/core.js';
import type { ToolSource } from '../../server/options.js';
import { createKey } from '../../store/keys.js';
import { Store } from '../../store/store.js';
import { handled, mockOf, withoutBound, withoutBoundValues } from '../mock.js';
import { withText } from '../samples/edits.js';
import { Sampler } from '../samples/sampler.js';
import { type Behaviour, type Credential, FENCE_BREAKER, type Target, type Wanted, whyNoNetwork } from './target.js';

export interface LocalOptions {
  services?: unknown;
  allowWrites?: boolean;
  allowNetwork?: boolean;
  org?: string;
}

const NO_TOKEN =
  "It calls its API with the caller's own token, which a test has none of. Use --url with a key made with --user.";
const NO_NETWORK = 'It calls an API, so it runs only with --allow-network.';

/** Keeps a handler from the APIs that a test must not or cannot reach. Its check is then skipped, as a stub's is. */
function confineApis(context: Context<unknown>, { apis }: Catalog, allowNetwork = false): void {
  const { api } = context;
  const value = (name: string) => {
    const reason = actsAsCaller(getOwn(apis, name)) ? NO_TOKEN : !allowNetwork && NO_NETWORK;
    return reason ? () => Promise.reject(new NotImplemented(reason)) : api(name);
  };
  Object.defineProperty(context, 'api', { value });
}

/** Serves the project on a loopback port, with its keys and claims in memory and its handlers behind a switch. */
export async function localTarget(
  catalog: Catalog,
  handlers: ToolSource['handlers'],
  options: LocalOptions,
): Promise<Target> {
  const { org = 'default' } = options;
  const behaviours = new Map<string, Behaviour>();
  const inputs = new Map<string, JsonObject[]>();
  const errors = new Map<unknown, string>();

  const unbindable = (tool: Tool): string | undefined => {
    const [claim] = Object.values(tool.bind ?? {}).flatMap(({ from }) => claimOf(from) ?? []);
    if (claim) return `It binds the claim ${claim}, which a test's key does not have. Test it with callTool.`;
    try {
      if (tool.bind)
        new ArgumentReader(tool, catalog.schemas).bind(
          {},
          toCaller({ org, subject: 'key_0123456789abcdef', scopes: [] }),
        );
      return undefined;
    } catch (error) {
      return `${(error as Error).message} Set the variable, or pass --org.`;
    }
  };
  const whyNotReal = (tool: Tool): string | undefined => {
    // A proposal runs nothing, and is kept in memory.
    if (isDerived(tool)) return undefined;
    if (tool.class === 'send' || tool.class === 'operator')
      return `A test never runs a handler of the class ${tool.class}.`;
    if (tool.class === 'write' && !options.allowWrites) return 'A write tool runs only with --allow-writes.';
    if (hasHandler(tool) && !getOwn(handlers, tool.name)) return 'It has no handler. Run "toolc generate".';
    if (!hasHandler(tool) && actsAsCaller(getOwn(catalog.apis, tool.api ?? ''))) return NO_TOKEN;
    return whyNoNetwork(tool, options.allowNetwork) ?? unbindable(tool);
  };

  const methods = new Methods(catalog);
  const switchFor = (tool: Tool): Implementation => {
    // Decided once, here, so that no request can lead to a handler that must not run. It is not even imported.
    const mayRun = whyNotReal(tool) === undefined;
    let real: Promise<Loaded> | undefined;
    let mock: ReturnType<typeof mockOf> | undefined;
    return async (input: JsonObject, context: Context<unknown>) => {
      const behaviour = behaviours.get(context.caller.credentialId);
      if (behaviour === 'real' && mayRun) {
        real ??= hasHandler(tool) ? loadHandler(tool, getOwn(handlers, tool.name)) : methods.load(tool);
        const { run, scrub } = await real;
        confineApis(context, catalog, options.allowNetwork);
        const result = await run(input, context);
        return scrub ? JSON.parse(scrub(JSON.stringify(result) ?? 'null')) : result;
      }
      mock ??= mockOf(tool, catalog);
      const sent = withoutBound(tool, input);
      // A real handler's call of another tool is not that tool's check.
      if (behaviour !== 'real') inputs.set(tool.name, [...(inputs.get(tool.name) ?? []), sent]);
      if (behaviour !== 'hostile') return mock(sent);
      if (!tool.output) return FENCE_BREAKER;
      const output = new Validator(tool.output, { shared: catalog.schemas });
      // An example's result, such as an empty list, may have no text to put the markers in.
      return (
        withText(mock(sent), FENCE_BREAKER, output) ??
        withText(new Sampler(output).fullest(), FENCE_BREAKER, output) ??
        mock(sent)
      );
    };
  };

  const quiet = () => {};
  const log: Log = {
    debug: quiet,
    info: quiet,
    warn: quiet,
    error: (_message, { request_id, error } = {}) => errors.set(request_id, String((error as Error)?.message ?? error)),
  };
  const source = {
    catalog: {
      ...catalog,
      tools: catalog.tools
        .map((tool) => handled(unbindable(tool) ? withoutBoundValues(tool) : tool))
        // The checks make hundreds of calls with one key.
        .map(({ rate, ...tool }) => tool),
    },
    handlers: Object.fromEntries(catalog.tools.map((tool) => [tool.name, async () => ({ default: switchFor(tool) })])),
  };
  const core = new Core(source, { services: options.services, log }, Store.inMemory(), EXTENSIONS);
  // The checks share this thread. After a slow one, an idle timer would close a connection just as it is used again.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => handleNode(core, request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const credentials = new Map<string, Promise<Credential>>();
  const commands = new Map<string, string>();
  async function mint({
    scopes = Object.keys(catalog.scopes),
    canSend = false,
    behaviour = 'mock',
  }: Wanted): Promise<Credential> {
    const { id, secret } = await createKey(core.store, { org, scopes: [...scopes], canSend, rate: 1_000_000_000 });
    behaviours.set(id, behaviour);
    const flags = [
      `--scopes ${quote(scopes.join())}`,
      org !== 'default' && `--org ${quote(org)}`,
      canSend && '--can-send',
    ];
    commands.set(secret, `npx toolc keys create ${flags.filter(Boolean).join(' ')}`);
    return { secret, scopes, canSend };
  }

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    credential(wanted = {}) {
      const key = JSON.stringify(wanted);
      if (!credentials.has(key)) credentials.set(key, mint(wanted));
      return credentials.get(key) as Promise<Credential>;
    },
    whyNotReal,
    inside: {
      takeInputs(tool) {
        const taken = inputs.get(tool.name) ?? [];
        inputs.delete(tool.name);
        return taken;
      },
      clearApprovals: () => core.store.write((db) => db.deleteFrom('approvals').execute()),
      errorOf: (requestId) => errors.get(requestId),
      commandFor: (secret) => commands.get(secret),
    },
    async close() {
      server.close().closeAllConnections();
      await core.close();
      await methods.close();
    },
  };
}
