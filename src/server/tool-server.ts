import type { IncomingMessage, ServerResponse } from 'node:http';
import { findProjectRoot, stateDirOf } from '../catalog/project-root.js';
import { EXTENSIONS } from '../platform/index.js';
import { Store } from '../store/store.js';
import { registerRoutes } from './adapters/fastify.js';
import { type FetchHandler, fetchHandler } from './adapters/fetch-handler.js';
import type { Incoming } from './adapters/node-body.js';
import { handleNode } from './adapters/node-handler.js';
import { Core } from './core.js';
import type { ServerOptions, ToolSource } from './options.js';

/** A Node request handler, with the same routes for other hosts. */
export interface ToolServer {
  /** `next` is Express's. In its place may come the body, if a framework has parsed it and keeps it elsewhere. */
  (request: IncomingMessage, response: ServerResponse, nextOrBody?: unknown): Promise<void>;
  /** For Hono, Next.js, Bun and Deno. It needs no `this`. */
  fetch: FetchHandler;
  /** A Fastify plugin: `app.register(tools.fastify)`. */
  fastify(instance: unknown): Promise<void>;
  /** Takes no more calls, waits for those under way, and lets go of the store. */
  close(): Promise<void>;
}

export function createToolServer<HostRequest = IncomingMessage>(
  source: ToolSource,
  options: ServerOptions<unknown, HostRequest> = {},
): ToolServer {
  const root = findProjectRoot(process.cwd());
  const core = new Core(source, options as ServerOptions, Store.fromEnvironment(root && stateDirOf(root)), EXTENSIONS);

  function server(request: Incoming, response: ServerResponse, nextOrBody?: unknown): Promise<void> {
    if (typeof response?.writeHead !== 'function')
      throw new TypeError("toolc takes Node's own request and response. In Fastify, use app.register(tools.fastify).");
    if (typeof nextOrBody === 'function') return handleNode(core, request, response, nextOrBody as () => void);
    request.body ??= nextOrBody;
    return handleNode(core, request, response);
  }

  return Object.assign(server, {
    fetch: fetchHandler(core),
    fastify: async (app: unknown) => registerRoutes(core, app),
    close: () => core.close(),
  });
}
