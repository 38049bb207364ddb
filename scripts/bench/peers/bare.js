// The least that answers the workload's calls: the runtime's own server, the key's hash, and Ajv on the arguments and result.
import { createServer } from 'node:http';
import Ajv from 'ajv/dist/2020.js';
import { serveFetch } from './serve-fetch.js';
import { announce, authenticate, INFO, resultOf, searchOrders, settings, toolsOf } from './workload.js';

const ajv = new Ajv();
const tools = new Map(toolsOf(settings.tools).map((tool) => [tool.name, tool]));

async function replyTo({ method, params }) {
  if (method === 'initialize')
    return { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: INFO } };
  const tool = method === 'tools/call' && tools.get(params.name);
  if (!tool) return { error: { code: -32601, message: 'Not found' } };
  tool.checks ??= { input: ajv.compile(tool.inputSchema), output: ajv.compile(tool.outputSchema) };
  if (!tool.checks.input(params.arguments)) return { error: { code: -32602, message: 'Invalid arguments' } };
  const output = await searchOrders(params.arguments);
  return tool.checks.output(output) ? { result: resultOf(output) } : { error: { code: -32603, message: 'Bad result' } };
}

/** A notification gets no text. */
async function answer(message) {
  return message.id === undefined
    ? ''
    : JSON.stringify({ jsonrpc: '2.0', id: message.id, ...(await replyTo(message)) });
}

const headers = { 'content-type': 'application/json' };

if (globalThis.Bun) await serveFetch(async (request) => new Response(await answer(await request.json()), { headers }));
else
  createServer((request, response) => {
    if (!authenticate(request.headers)) return response.writeHead(401).end();
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', async () => {
      const body = await answer(JSON.parse(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)));
      response
        .writeHead(200, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) })
        .end(body);
    });
  }).listen(settings.port, settings.host, announce);
