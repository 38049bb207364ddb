// An MCP server over stdio that does as little as it can, so that what stands in front of it sets the rate.
import { createInterface } from 'node:readline';
import { INFO, resultOf, searchOrders, toolsOf } from './workload.js';

const answers = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: INFO }),
  ping: () => ({}),
  'tools/list': () => ({ tools: toolsOf(10) }),
  'tools/call': async (params) => resultOf(await searchOrders(params.arguments)),
};

createInterface(process.stdin).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const result = await answers[method]?.(params);
  const answer = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`);
});
