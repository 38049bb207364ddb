import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../base/failures.js';
import { toJsonData } from '../base/json-data.js';
import { SetupError } from '../base/setup-error.js';
import { openCatalog, PROJECT_FILE, SETUP_FILE } from '../catalog/model.js';
import { findProjectRoot } from '../catalog/project-root.js';
import { toCaller } from '../runtime/credentials.js';
import { CallError } from '../runtime/errors.js';
import { keyInArguments } from '../runtime/keyed-call.js';
import type { Log } from '../runtime/log.js';
import type { CallTool, CallToolOptions } from '../runtime/tool-types.js';
import { Core } from '../server/core.js';
import type { ServerOptions, ToolSource } from '../server/options.js';
import { Store } from '../store/store.js';

const CATALOG_FILE = 'generated/catalog.json';

async function projectOf({ source, services }: CallToolOptions): Promise<[ToolSource, ServerOptions]> {
  const root = findProjectRoot(process.cwd());
  const needsSetup = !services && root !== undefined && existsSync(join(root, SETUP_FILE));
  if (source && !needsSetup) return [source, { services }];
  if (!root) throw new SetupError(`There is no ${PROJECT_FILE} here or above. Pass source, from generated/server.ts.`);
  const { loadHandlers, loadSetup } = await import('./sources.js');
  // What else the file exports could tell a real person of a test's call.
  const { services: own, credentialFor } = needsSetup ? await loadSetup(root) : ({ services } as ServerOptions);
  const options = { services: own, credentialFor };
  if (source) return [source, options];
  if (!existsSync(join(root, CATALOG_FILE))) throw new SetupError(`There is no ${CATALOG_FILE}. Run "toolc generate".`);
  return [loadHandlers(root, openCatalog(JSON.parse(readFileSync(join(root, CATALOG_FILE), 'utf8')))), options];
}

async function call(name: string, args: object = {}, options: CallToolOptions = {}): Promise<unknown> {
  const sent = structuredClone(toJsonData(args));
  const [{ catalog: stored, handlers }, serverOptions] = await projectOf(options);
  const catalog = openCatalog(stored);
  const { scopes = Object.keys(catalog.scopes), org = 'default', subject = 'test', claims, confirmed } = options;
  const caller = toCaller({ org, subject, scopes, claims, canSend: true });
  const tools = catalog.tools.map((tool) => ({
    ...tool,
    confirm: confirmed ? undefined : tool.confirm,
    // A test waits for the result, however long the tool may take.
    task: tool.name === name ? undefined : tool.task,
  }));
  const isOperator = tools.some((tool) => tool.name === name && tool.class === 'operator');

  let cause: unknown;
  const quiet = () => {};
  const log: Log = { debug: quiet, info: quiet, warn: quiet, error: (_, { error } = {}) => (cause ??= error) };
  const core = new Core({ catalog: { ...catalog, tools }, handlers }, { ...serverOptions, log }, Store.inMemory(), []);
  try {
    const outcome = await core.runtime.invoke({
      caller,
      surface: isOperator ? 'console' : 'actions',
      name,
      arguments: sent,
      idempotencyKey: keyInArguments(sent) ?? randomUUID(),
      requestId: randomUUID(),
    });
    if (!(outcome instanceof Failure)) return JSON.parse(outcome.json);
    // A server keeps this for its log, and a test has no other way to see it.
    const isHidden = outcome.code === 'internal_error' && cause instanceof Error;
    const message = isHidden ? (cause as Error).message : outcome.message;
    throw new CallError(name, new Failure(outcome.code, message, outcome.details), isHidden ? { cause } : undefined);
  } finally {
    await core.close();
  }
}

/**
 * Runs a tool of the project in the working folder, through the gate and invoke, with a store of its own in memory.
 * It gives the result, or rejects with a `CallError`.
 */
export const callTool = call as CallTool extends (...args: never) => unknown ? CallTool : typeof call;
