// mcp-lite without sessions, on Hono's adapter for Node.
import { serve } from '@hono/node-server';
import { McpServer, StreamableHttpTransport } from 'mcp-lite';
import * as z from 'zod';
import { announce, authenticate, INFO, resultOf, searchOrders, settings, zodToolsOf } from './workload.js';

const server = new McpServer({ ...INFO, schemaAdapter: (schema) => z.toJSONSchema(schema) });
const handler = async (input) => resultOf(await searchOrders(input));
for (const { name, ...tool } of zodToolsOf(settings.tools, z)) server.tool(name, { ...tool, handler });
const handle = new StreamableHttpTransport().bind(server);

function fetch(request, { incoming }) {
  const authInfo = authenticate(incoming.headers);
  return authInfo ? handle(request, { authInfo }) : new Response(null, { status: 401 });
}

serve({ hostname: settings.host, port: settings.port, fetch }, announce);
