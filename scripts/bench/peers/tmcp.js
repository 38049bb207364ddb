// tmcp, which needs no session in the newest protocol version.
import { ZodJsonSchemaAdapter } from '@tmcp/adapter-zod';
import { HttpTransport } from '@tmcp/transport-http';
import { McpServer } from 'tmcp';
import * as z from 'zod';
import { serveFetch } from './serve-fetch.js';
import { INFO, resultOf, searchOrders, settings, zodToolsOf } from './workload.js';

const server = new McpServer(INFO, { adapter: new ZodJsonSchemaAdapter(), capabilities: { tools: {} } });
const handler = async (input) => resultOf(await searchOrders(input));
for (const { inputSchema: schema, ...tool } of zodToolsOf(settings.tools, z)) server.tool({ ...tool, schema }, handler);
const transport = new HttpTransport(server, { path: null, allowedOrigins: [] });

await serveFetch((request, authInfo) => transport.respond(request, { authInfo }));
