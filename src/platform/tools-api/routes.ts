import type { Route } from '../../server/route.js';
import { errorOf, OPERATIONS } from './operations.js';

let answering: Promise<typeof import('./answer.js')> | undefined;

/** What answers them is loaded when one is first asked for. */
export const TOOLS_API_ROUTES: Route[] = Object.entries(OPERATIONS).map(([template, operations]) => {
  const named = new RegExp(`^${template.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}/?$`);
  return {
    name: 'tools-api',
    methods: Object.keys(operations),
    path: new RegExp(`^${template.replace(/\{\w+\}/g, '[^/]+')}/?$`),
    errorOf,
    async answer(exchange, caller, core) {
      answering ??= import('./answer.js');
      const method = exchange.request.method?.replace('HEAD', 'GET') as keyof typeof operations;
      const { orgId, id = '' } = named.exec(exchange.path)?.groups ?? {};
      return (await answering).answer(operations[method], { exchange, caller, core, id: id.toLowerCase() }, orgId);
    },
  };
});

export const TOOLS_API_PATHS = Object.keys(OPERATIONS).map((template) => template.replace(/\{(\w+)\}/g, ':$1'));
