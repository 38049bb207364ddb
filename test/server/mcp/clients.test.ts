import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldStdioTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldHttpTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { client } from '../../support/http.js';
import { CLI, sharedProject } from '../../support/project.js';
import { CATALOG } from './catalog.js';

const info = { name: 'test', version: '1' };
const current = (mode) => ({
  make: () => new Client(info, { versionNegotiation: { mode } }),
  Http: StreamableHTTPClientTransport,
  Stdio: StdioClientTransport,
});
const CLIENTS = {
  'client 2.x, 2026-07-28': current({ pin: '2026-07-28' }),
  'client 2.x, 2025-11-25': current('legacy'),
  'sdk 1.x': { make: () => new OldClient(info), Http: OldHttpTransport, Stdio: OldStdioTransport },
};

const made = sharedProject(CATALOG);
let server;
let key;
beforeAll(async () => {
  [server, key] = await Promise.all([made.serve(), made.key('--scopes', 'WRITE')]);
});

describe.each(
  Object.keys(CLIENTS).flatMap((name) => [
    [name, 'HTTP'],
    [name, 'stdio'],
  ]),
)('%s over %s', (name, transport) => {
  const { make, Http, Stdio } = CLIENTS[name];
  const mcp = make();
  const errors = [];
  let stderr = '';
  const log = () => (transport === 'HTTP' ? server.log() : stderr);
  const call = (tool, args = {}, options = {}) => {
    const params = { name: tool, arguments: args };
    return mcp instanceof OldClient ? mcp.callTool(params, undefined, options) : mcp.callTool(params, options);
  };

  beforeAll(async () => {
    const channel =
      transport === 'HTTP'
        ? new Http(new URL(`${server.url}/v1/mcp`), { requestInit: { headers: { authorization: `Bearer ${key}` } } })
        : new Stdio({
            command: process.execPath,
            args: [CLI, 'serve', '--stdio', '--cwd', made.dir],
            env: { TOOLC_API_KEY: key },
            stderr: 'pipe',
          });
    channel.stderr?.on('data', (chunk) => {
      stderr += chunk;
    });
    await mcp.connect(channel);
    mcp.onerror = (error) => errors.push(error);
  });
  afterAll(() => mcp.close());

  test('lists what the REST route lists, with annotations', async () => {
    const { tools } = await mcp.listTools();
    expect(tools).toEqual((await client(server.url, key).get('/v1/ai/tools?format=mcp')).body.data);
    expect(tools.find((it) => it.name === 'echo')).toMatchObject({
      title: 'Echo',
      annotations: { readOnlyHint: true },
    });
    expect(tools.find((it) => it.name === 'erase').annotations).toMatchObject({
      readOnlyHint: false,
      destructiveHint: true,
    });
    expect(tools.filter((it) => it.outputSchema).map((it) => it.name)).toEqual(['skills']);
  });

  test('gets fenced text, and structured content only from a trusted tool', async () => {
    const rest = await client(server.url, key).call('echo', { value: '<<<é' });
    const result = await call('echo', { value: '<<<é' });
    expect(result.content).toEqual([{ type: 'text', text: rest.body.data.result_text }]);
    expect(result.structuredContent).toBeUndefined();
    expect(await call('skills')).toMatchObject({
      content: [{ text: '["triage"]' }],
      structuredContent: { result: ['triage'] },
    });
  });

  test('is told of refusals as results, and of hidden tools as unknown', async () => {
    const text = async (...args) =>
      (await call(...args).then((result) => result.isError && result.content[0].text)) || 'no error';
    expect(await text('echo', { vlaue: 1 })).toMatch(/^unprocessable: .*did you mean value/);
    expect(await text('erase')).toBe('unprocessable: Not today.');
    expect(await text('limited')).toMatch(/^forbidden: .*READ/);
    for (const hidden of ['mail', 'unblock', 'nothing'])
      await expect(call(hidden, { to: 'x' })).rejects.toMatchObject({ code: -32602 });
  });

  test('gets images, audio and resources, with their text fenced', async () => {
    const [text, ...blocks] = (await call('media')).content;
    expect(text.text).toContain('{"pages":1}');
    expect(blocks).toMatchObject([
      { type: 'image', data: 'AQID', mimeType: 'image/png' },
      { type: 'audio', data: 'AQID', mimeType: 'audio/wav' },
      { type: 'resource', resource: { uri: 'file:///a%20%3Cb%3E.txt', mimeType: 'text/plain' } },
    ]);
    expect(blocks[2].resource.text.match(/<<<(END_)?UNTRUSTED_CONTENT>>>/g)).toEqual([
      '<<<UNTRUSTED_CONTENT>>>',
      '<<<END_UNTRUSTED_CONTENT>>>',
    ]);
    expect((await client(server.url, key).action('media')).body).toEqual({ data: { pages: 1 }, content: blocks });
  });

  test('sees progress rise, and sends mirrored arguments', async () => {
    const seen = [];
    await call('counting', {}, { onprogress: ({ progress, total }) => seen.push([progress, total]) });
    expect(seen).toEqual([
      [1, 2],
      [2, 2],
    ]);
    expect((await call('routed', { region: ' é ' })).content[0].text).toContain('{"region":" é "}');
  });

  test("is not disturbed by a handler's console.log", async () => {
    expect((await call('noisy')).isError).toBeFalsy();
    expect(errors).toEqual([]);
  });

  test("cancels a call, which aborts the handler's signal", async () => {
    const controller = new AbortController();
    const tag = `${name} ${transport}`;
    await expect(
      call('waiting', { tag }, { signal: controller.signal, onprogress: () => controller.abort() }),
    ).rejects.toThrow();
    await expect.poll(log, { timeout: 5000 }).toContain(`saw AbortError ${tag}`);
  });
});
