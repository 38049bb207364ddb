// An MCP server that misbehaves on request. As a program it speaks stdio, and with "modern" only the later era.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

export const PIXEL = 'iVBORw0KGgo=';
const text = (it) => ({ content: [{ type: 'text', text: it }] });
const seen = [];
const asked = new Map();

/** `write` takes the text of each message that is sent in answer. */
export async function answer(message, write, isModern = false) {
  const { id, method, params } = message;
  const send = (it) => write(JSON.stringify({ ...it, jsonrpc: '2.0' }));
  const reply = (result) => send({ result: { ...(isModern && { resultType: 'complete' }), ...result }, id });
  const capabilities = { tools: {} };
  if (!method) return asked.get(id)(message);
  seen.push(params?.arguments?.act ?? method);
  if (id === undefined) return;
  if (method === 'initialize' && !isModern)
    return reply({ protocolVersion: '2025-11-25', capabilities, serverInfo: { name: 'rogue', version: '1' } });
  if (method === 'server/discover' && isModern)
    return reply({ supportedVersions: ['2026-07-28'], capabilities, ttlMs: 0, cacheScope: 'private' });
  if (method !== 'tools/call') return send({ id, error: { code: -32601, message: 'Method not found' } });

  const { act, value } = params.arguments;
  const acts = {
    echo: () => reply({ ...text(JSON.stringify(params.arguments)), structuredContent: params.arguments }),
    result: () => reply(value),
    error: () => send({ id, error: value }),
    raw: () => write(value.replace('ID', id)),
    state: () => reply({ content: [], structuredContent: { pid: process.pid, env: process.env, seen } }),
    hang: () => {},
    die: () => process.exit(3),
    freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
    huge: () => reply(text('x'.repeat(11 * 2 ** 20))),
    flood() {
      process.stderr.write('noise\n'.repeat(100_000));
      write('not JSON\n'.repeat(20_000));
      write(`Sending {"result":{},"jsonrpc":"2.0","id":${id}}`);
      for (let i = 0; i < 5000; i++) send({ method: 'notifications/message', params: { level: 'info', data: i } });
      reply(text('calm'));
    },
    progress() {
      const { progressToken } = params._meta;
      for (let progress = 1; progress <= 500; progress++)
        send({ method: 'notifications/progress', params: { progressToken, progress, total: 500, message: value } });
      reply(text('done'));
    },
    async ask() {
      const refusal = new Promise((resolve) => asked.set(value, resolve));
      send({ id: value, method: value, params: {} });
      reply(text(String((await refusal).error.code)));
    },
    async insist() {
      const refusal = new Promise((resolve) => asked.set(value, resolve));
      send({ id: value, method: value, params: {} });
      send({ id, error: (await refusal).error });
    },
    linger() {
      const stay = "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)";
      const child = spawn(process.execPath, ['-e', stay], { stdio: 'ignore' });
      process.on('SIGTERM', () => {});
      reply({ content: [], structuredContent: { pids: [process.pid, child.pid] } });
    },
  };
  await acts[act]();
}

if (process.argv[2] === 'stdio') {
  const write = (line) => process.stdout.write(`${line}\n`);
  createInterface(process.stdin).on('line', (line) => answer(JSON.parse(line), write, process.argv[3] === 'modern'));
}
