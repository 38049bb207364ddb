// mcp-lite without sessions.
import { McpServer, StreamableHttpTransport } from 'mcp-lite';
import * as z from 'zod';
import { serveFetch } from './serve-fetch.js';
import { INFO, resultOf, searchOrders, settings, zodToolsOf } from './workload.js';

const server = new McpServer({ ...INFO, schemaAdapter: (schema) => z.toJSONSchema(schema) });
const handler = async (input) => resultOf(await searchOrders(input));
for (const { name, ...tool } of zodToolsOf(settings.tools, z)) server.tool(name, { ...tool, handler });
const handle = new StreamableHttpTransport().bind(server);

await serveFetch((request, authInfo) => handle(request, { authInfo }));
