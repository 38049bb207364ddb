// What the features suite's tools call: `node upstream.js web | mcp TOOLS`. Both answer with `count` records.
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';

const [role, size] = process.argv.slice(2);
const records = (count) =>
  JSON.stringify({ items: Array.from({ length: count }, (_, n) => ({ id: `rec_${n}`, title: 'Replacement parts' })) });

if (role === 'web') {
  const server = createServer(({ url }, response) => {
    const body = url === '/token' ? '{"access_token":"sample-access-token"}' : records(Number(url.split('/').at(-1)));
    response.setHeader('content-type', 'application/json').end(body);
  });
  server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
} else {
  const tool = (_, n) => ({
    name: `list_records_${n}`,
    description: `List the records of region ${n}.`,
    annotations: { readOnlyHint: true },
    inputSchema: { type: 'object', properties: { count: { type: 'integer', maximum: 1000 + n } } },
  });
  const serverInfo = { name: 'upstream', version: '1' };
  const answers = {
    initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo }),
    ping: () => ({}),
    'tools/list': () => ({ tools: Array.from({ length: Number(size) }, tool) }),
    'tools/call': (params) => ({ content: [{ type: 'text', text: records(params.arguments.count) }] }),
  };
  createInterface(process.stdin).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = answers[method]?.(params);
    const answer = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  });
}
