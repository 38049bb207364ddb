// fastmcp with JSON answers and sessions, which is quicker than without.
import { FastMCP } from 'fastmcp';
import * as z from 'zod';
import { announce, authenticate, INFO, searchOrders, settings, zodToolsOf } from './workload.js';

const quiet = () => {};
const server = new FastMCP({
  ...INFO,
  logger: { debug: quiet, info: quiet, log: quiet, warn: quiet, error: console.error },
  ping: { enabled: false },
  roots: { enabled: false },
  authenticate: async ({ headers }) => authenticate(headers) ?? Promise.reject(new Response(null, { status: 401 })),
});
server.addTools(
  zodToolsOf(settings.tools, z).map(({ inputSchema, ...tool }) => ({
    ...tool,
    parameters: inputSchema,
    execute: searchOrders,
  })),
);
await server.start({
  transportType: 'httpStream',
  httpStream: { host: settings.host, port: settings.port, endpoint: '/v1/mcp', enableJsonResponse: true },
});
announce();
