import type { ServerResponse } from 'node:http';
import type { Core } from '../core.js';
import type { Incoming } from './node-body.js';
import { handleNode } from './node-handler.js';

/** As much of Fastify as the plugin uses, so that toolc need not depend on it. */
interface Fastify {
  prefix: string;
  initialConfig: RouterOptions & { routerOptions?: RouterOptions };
  hasRoute(route: { method: 'GET'; url: string }): boolean;
  removeAllContentTypeParsers(): void;
  addContentTypeParser(type: string, parse: () => Promise<void>): void;
  addHook(name: 'preClose' | 'onClose', hook: () => Promise<void>): void;
  all(path: string, answer: (request: { raw: Incoming }, reply: FastifyReply) => unknown): void;
}

interface RouterOptions {
  ignoreTrailingSlash?: boolean;
}

interface FastifyReply {
  raw: ServerResponse;
  hijack(): void;
  getHeaders(): Record<string, string | number | string[] | undefined>;
}

export function registerRoutes(core: Core, instance: unknown): void {
  const app = instance as Fastify;
  // Within this plugin the body is left unread, so that toolc's limits and exact integers apply, and not Fastify's.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', async () => {});
  // Fastify waits for open answers before it closes, and a subscription has no end of its own.
  app.addHook('preClose', () => core.mcp.changes.close());
  app.addHook('onClose', () => core.close());
  const prefix = app.prefix.replace(/\/+$/, '');
  // As in Express, the base path may repeat the prefix, and a route that the application has already stays its own.
  const below = `${core.basePath}/`.startsWith(`${prefix}/`) ? core.basePath.slice(prefix.length) : core.basePath;
  const mounts = core.routes.mounts({ isShared: true, base: prefix + below });
  // Clients look first for a well-known name with the base path after it. A plugin cannot add a route outside its prefix.
  const atRoot = prefix || !below ? [] : mounts.filter((path) => path.startsWith('/.well-known/'));
  const { initialConfig } = app;
  const ignoresSlash = initialConfig.ignoreTrailingSlash || initialConfig.routerOptions?.ignoreTrailingSlash;
  const isTaken = (path: string) => app.hasRoute({ method: 'GET', url: prefix + path });
  const paths = [
    ...mounts.map((path) => below + path),
    ...atRoot.map((path) => path.replace(/^\/[^/]+\/[^/]+/, (name) => name + below)),
  ].filter((path) => !isTaken(path) && !(path.endsWith('/') && (ignoresSlash || isTaken(path.slice(0, -1)))));
  for (const path of paths) {
    app.all(path, (request, reply) => {
      reply.hijack();
      // What the application's hooks have set, such as CORS headers, would be lost with the hijack.
      for (const [name, value] of Object.entries(reply.getHeaders()))
        if (value !== undefined) reply.raw.setHeader(name, value);
      // The prefix may have parameters, so what it matched is taken from the URL.
      const baseUrl = request.raw.url?.split('/', prefix.split('/').length).join('/');
      return handleNode(core, Object.assign(request.raw, { baseUrl, fastify: request }), reply.raw, undefined, true);
    });
  }
}
