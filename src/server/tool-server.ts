import type { IncomingMessage, ServerResponse } from 'node:http';
import { findProjectRoot, stateDirOf } from '../catalog/project-root.js';
import { Store } from '../store/store.js';
import { Host } from './host.js';
import type { ServerOptions, ToolSource } from './options.js';
import { handle } from './router.js';

/** A Node request handler. */
export interface ToolServer {
  (request: IncomingMessage, response: ServerResponse, next?: () => void): Promise<void>;
  /** Lets go of the store. Call it once the HTTP server has closed. */
  close(): Promise<void>;
}

export function createToolServer(source: ToolSource, options: ServerOptions = {}): ToolServer {
  const root = findProjectRoot(process.cwd());
  const host = new Host(source, options, Store.fromEnvironment(root && stateDirOf(root)));
  const server = (request: IncomingMessage, response: ServerResponse, next?: () => void) =>
    handle(host, request, response, next);
  return Object.assign(server, { close: () => host.store.close() });
}
