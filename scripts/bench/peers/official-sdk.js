// The official SDK, as fast as its public API allows: the low-level server, Ajv, JSON answers and a body that is parsed once.
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/server/validators/ajv';
import Ajv from 'ajv/dist/2020.js';
import { announce, authenticate, INFO, resultOf, searchOrders, settings, toolsOf } from './workload.js';

const ajv = new Ajv();
const tools = toolsOf(settings.tools);
const byName = new Map(tools.map((tool) => [tool.name, tool]));
const options = { capabilities: { tools: {} }, jsonSchemaValidator: new AjvJsonSchemaValidator() };
const refusal = () => ({ isError: true, content: [{ type: 'text', text: ajv.errorsText() }] });

async function callTool({ params }) {
  const { inputSchema, outputSchema } = byName.get(params.name);
  if (!ajv.validate(inputSchema, params.arguments)) return refusal();
  const output = await searchOrders(params.arguments);
  return ajv.validate(outputSchema, output) ? resultOf(output) : refusal();
}

function build() {
  const server = new Server(INFO, options);
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', callTool);
  return server;
}

const mcp = createMcpHandler(build, { responseMode: 'json', legacy: 'reject' });
const handle = getRequestListener((request, { incoming }) => mcp.fetch(request, incoming.read));

createServer((request, response) => {
  const authInfo = authenticate(request.headers);
  if (!authInfo) return response.writeHead(401).end();
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () =>
    handle(Object.assign(request, { read: { authInfo, parsedBody: JSON.parse(Buffer.concat(chunks)) } }), response),
  );
}).listen(settings.port, settings.host, announce);
