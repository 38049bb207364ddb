// An MCP server over stdio, which lists what tools.json holds, a tool to a page. Its first argument makes it misbehave.
import { readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [, , fault] = process.argv;
const tools = JSON.parse(readFileSync('tools.json', 'utf8').replace('$TOKEN', process.env.YARD_TOKEN));
writeFileSync('started.json', JSON.stringify({ pid: process.pid, args: process.argv.slice(2) }));
if (fault === 'stillborn') throw new Error('There is no licence.');

const answers = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'yard', version: '1' } }),
  'tools/list'({ cursor = '0' }) {
    if (fault === 'dies') process.exit(3);
    if (fault === 'hangs') return void setInterval(() => {}, 1000);
    const next = Number(cursor) + 1;
    return { tools: tools.slice(next - 1, next), nextCursor: fault === 'endless' || next < tools.length ? String(next) : undefined };
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params = {} } = JSON.parse(line);
  const result = answers[method]?.(params);
  if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
}
