import type { IncomingMessage, ServerResponse } from 'node:http';
import { findProjectRoot, stateDirOf } from '../catalog/project-root.js';
import { Store } from '../store/store.js';
import type { Incoming } from './body.js';
import { Core } from './core.js';
import type { ServerOptions, ToolSource } from './options.js';
import { handle, mountPaths, rootDiscoveryPaths } from './router.js';

/** A Node request handler. */
export interface ToolServer {
  /** `next` is Express's. In its place may come the body, if a framework has parsed it and keeps it elsewhere. */
  (request: IncomingMessage, response: ServerResponse, nextOrBody?: unknown): Promise<void>;
  /** A Fastify plugin: `app.register(tools.fastify)`. */
  fastify(instance: unknown): Promise<void>;
  /** Takes no more calls, waits for those under way, and lets go of the store. */
  close(): Promise<void>;
}

/** As much of Fastify as the plugin uses, so that toolc need not depend on it. */
interface Fastify {
  prefix: string;
  hasRoute(route: { method: 'GET'; url: string }): boolean;
  removeAllContentTypeParsers(): void;
  addContentTypeParser(type: string, parse: () => Promise<void>): void;
  addHook(name: 'onClose', hook: () => Promise<void>): void;
  all(path: string, answer: (request: { raw: Incoming }, reply: FastifyReply) => unknown): void;
}

interface FastifyReply {
  raw: ServerResponse;
  hijack(): void;
  getHeaders(): Record<string, string | number | string[] | undefined>;
}

export function createToolServer(source: ToolSource, options: ServerOptions = {}): ToolServer {
  const root = findProjectRoot(process.cwd());
  const core = new Core(source, options, Store.fromEnvironment(root && stateDirOf(root)));

  function server(request: Incoming, response: ServerResponse, nextOrBody?: unknown): Promise<void> {
    if (typeof response?.writeHead !== 'function')
      throw new TypeError("toolc takes Node's own request and response. In Fastify, use app.register(tools.fastify).");
    if (typeof nextOrBody === 'function') return handle(core, request, response, nextOrBody as () => void);
    request.body ??= nextOrBody;
    return handle(core, request, response);
  }

  async function fastify(instance: unknown): Promise<void> {
    const app = instance as Fastify;
    // Within this plugin the body is left unread, so that toolc's limits and exact integers apply, and not Fastify's.
    app.removeAllContentTypeParsers();
    app.addContentTypeParser('*', async () => {});
    app.addHook('onClose', () => core.close());
    const prefix = app.prefix.replace(/\/+$/, '');
    // As in Express, the base path may repeat the prefix, and a route that the application has already stays its own.
    const below = `${core.basePath}/`.startsWith(`${prefix}/`) ? core.basePath.slice(prefix.length) : core.basePath;
    const paths = mountPaths(core).map((path) => below + path);
    // A plugin cannot add a route outside its prefix.
    for (const path of prefix ? paths : [...paths, ...rootDiscoveryPaths(core)]) {
      if (app.hasRoute({ method: 'GET', url: prefix + path })) continue;
      app.all(path, (request, reply) => {
        reply.hijack();
        // What the application's hooks have set, such as CORS headers, would be lost with the hijack.
        for (const [name, value] of Object.entries(reply.getHeaders()))
          if (value !== undefined) reply.raw.setHeader(name, value);
        // The prefix may have parameters, so what it matched is taken from the URL.
        const baseUrl = request.raw.url?.split('/', prefix.split('/').length).join('/');
        return handle(core, Object.assign(request.raw, { baseUrl, fastify: request }), reply.raw);
      });
    }
  }

  return Object.assign(server, { fastify, close: () => core.close() });
}
