import type { ServerResponse } from 'node:http';
import type { Core } from '../core.js';
import { mountPaths, rootDiscoveryPaths } from '../router.js';
import type { Incoming } from './node-body.js';
import { handleNode } from './node-handler.js';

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

export function registerRoutes(core: Core, instance: unknown): void {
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
      return handleNode(core, Object.assign(request.raw, { baseUrl, fastify: request }), reply.raw);
    });
  }
}
