// What every host and runtime must do. `npm test` runs it on Node's hosts, and `test:system` on Bun and Deno.
import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { reply } from '../methods/upstream.js';
import { assistant, SDKS } from '../support/assistant.js';
import { client } from '../support/http.js';
import { Browser, tickedOn } from '../support/oauth.js';
import { custom, dataOf, tenant } from '../tools-api/tenants.js';
import { answerTo, REQUESTS } from './answers.js';
import { hostedProject, TOKEN } from './project.js';

const INFO = { name: 'test', version: '1' };
const CLIENTS = {
  '2026-07-28': () => [
    new Client(INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    StreamableHTTPClientTransport,
  ],
  '2025-11-25': () => [new SDKS['1.x'].Client(INFO), SDKS['1.x'].StreamableHTTPClientTransport],
};

const eventually = (read) => expect.poll(read, { timeout: 30_000 });

export const onNode = (made, host) =>
  made.start(process.execPath, ['--import', 'tsx', 'application.js', host], { TOOLC_STATE_DIR: randomUUID() });

async function sendRaw(site, ...lines) {
  const { hostname, port } = new URL(site);
  const socket = connect(Number(port), hostname);
  socket.write([...lines, 'Connection: close', '', ''].join('\r\n'));
  return Buffer.concat(await socket.toArray()).toString();
}

async function answersOf(site) {
  const answers = new Map();
  for (const [name, , request] of REQUESTS) answers.set(name, await answerTo(site, request).catch(String));
  return answers;
}

/** `start(project, host)` serves the project on one of `hosts`, with a store of its own. */
export async function describeHosts(hosts, start, { withWorkers = hosts } = {}) {
  const hosted = await hostedProject();
  let expected;
  beforeAll(async () => {
    const server = await onNode(hosted.made, 'node:http');
    expected = await answersOf(server.url);
    await server.stop();
  });

  describe.each(hosts)('%s', (host) => {
    const it = { ...hosted, server: undefined, site: '', api: undefined };
    let answers;
    beforeAll(async () => {
      it.server = await start(hosted.made, host);
      it.site = it.server.url;
      it.api = client(it.site, 'key-main');
      answers = await answersOf(it.site);
    });
    afterAll(() => it.server?.stop());

    test.each(REQUESTS)('%s is a %i, as on node:http', (name, status) => {
      expect(answers.get(name)).toEqual(expected.get(name));
      expect(answers.get(name).status, answers.get(name).text).toBe(status);
    });

    test("a path that is not toolc's is a 404", async () => {
      for (const path of ['/v1', '/v1/me/more', '/v1//me', '/V1/me'])
        expect((await it.api.get(path)).status, path).toBe(404);
    });

    // Hono's own router needs a whole URL, which Bun does not give it for such a request.
    test.skipIf(host === 'Hono on Bun')("a load balancer's probe that names no host is answered", async () => {
      expect(await sendRaw(it.site, 'GET /agent/healthz HTTP/1.0')).toMatch(/^HTTP\S+ 200.*"ok"/s);
    });

    test('the Host header does not choose the route', async () => {
      const headers = ['Host: localhost/agent/v1/me?', 'Authorization: Bearer key-main'];
      expect(await sendRaw(it.site, 'GET /agent/healthz HTTP/1.1', ...headers)).toMatch(/^HTTP(?!.*acme)/s);
    });

    describeStreams(it);
    describePeople(it);
    describeMethods(it);
    if (withWorkers.includes(host)) describeWorkerLimits(it, host);
  });
  return hosted;
}

function describeStreams(it) {
  // Asking the server would wake it, and an idle one must notice too.
  const notes = () => it.server.log().match(/[\da-f-]{36} (began|ended|cancelled)/g) ?? [];

  test.each(Object.keys(CLIENTS))('the official client of %s lists, calls and hears of progress', async (era) => {
    const [mcp, Transport] = CLIENTS[era]();
    const requestInit = { headers: { authorization: 'Bearer key-main' } };
    await mcp.connect(new Transport(new URL(`${it.site}/v1/mcp`), { requestInit }));
    onTestFinished(() => mcp.close());
    const names = (await mcp.listTools()).tools.map(({ name }) => name);
    expect([names.includes('echo'), names.includes('mail')]).toEqual([true, false]);
    const heard = [];
    const options = [{ onprogress: (step) => heard.push(step) }];
    const asked = { name: 'wait', arguments: { text: era, ms: 100 } };
    const { content } = await mcp.callTool(asked, ...(era === '2026-07-28' ? options : [undefined, ...options]));
    expect([content[0].text, heard]).toEqual([expect.stringContaining(era), [{ progress: 1, total: 2 }]]);
  });

  test('an MCP client that listens is told of a tool that is stored', async () => {
    const [mcp, Transport] = CLIENTS['2026-07-28']();
    const requestInit = { headers: { authorization: 'Bearer key-main' } };
    await mcp.connect(new Transport(new URL(`${it.site}/v1/mcp`), { requestInit }));
    onTestFinished(() => mcp.close());
    let told = 0;
    mcp.setNotificationHandler('notifications/tools/list_changed', () => void told++);
    expect((await mcp.listen({ toolsListChanged: true })).honoredFilter).toEqual({ toolsListChanged: true });
    await tenant(it.site, 'key-main', 'acme').create(custom(undefined, { class: 'read' }));
    await eventually(() => told).toBe(1);
  });

  /** Starts a call, and hangs up once it runs. With `isStreamed`, that is after its first event has come. */
  async function leave(path, bodyOf, isStreamed, headers = {}) {
    const text = randomUUID();
    const gone = new AbortController();
    const sent = fetch(it.site + path, {
      method: 'POST',
      body: JSON.stringify(bodyOf(text)),
      headers: { authorization: 'Bearer key-main', 'content-type': 'application/json', ...headers },
      signal: gone.signal,
    }).catch((error) => error);
    if (isStreamed) {
      const { value } = await (await sent).body.getReader().read();
      expect(String(Buffer.from(value))).toContain('notifications/progress');
    }
    await eventually(notes).toContain(`${text} began`);
    gone.abort();
    return text;
  }
  const calling = (name, ms, isStreamed) => (text) => ({
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name, arguments: { text, ms }, ...(isStreamed && { _meta: { progressToken: 1 } }) },
  });

  describe.each([
    ['before the answer', false],
    ['during the stream', true],
  ])('an MCP client that hangs up %s', (_, isStreamed) => {
    test('cancels a read', async () => {
      const text = await leave('/v1/mcp', calling('wait', 60_000, isStreamed), isStreamed);
      await eventually(notes).toContain(`${text} cancelled`);
    });

    test('leaves a keyed write to end, for its retry to find', async () => {
      const [bodyOf, key] = [calling('wait_to_write', 1000, isStreamed), { 'idempotency-key': randomUUID() }];
      const text = await leave('/v1/mcp', bodyOf, isStreamed, key);
      await eventually(async () =>
        (await it.api.send('POST', '/v1/mcp', bodyOf(text), key)).headers.get('x-idempotent-replayed'),
      ).toBe('true');
      expect(notes().filter((note) => note.startsWith(text))).toEqual([`${text} began`, `${text} ended`]);
    });
  });

  test('a REST client that hangs up cancels nothing', async () => {
    const text = await leave('/v1/actions/wait_to_write', (text) => ({ text, ms: 500 }), false);
    await eventually(notes).toContain(`${text} ended`);
  });

  test('long answers that are left unread hold up none that follow', async () => {
    const init = { method: 'POST', body: '{"n":4000000}', headers: { authorization: 'Bearer key-main' } };
    for (let sent = 0; sent < 12; sent++) {
      const response = await fetch(`${it.site}/v1/actions/large`, init);
      expect(response.status).toBe(200);
      await response.body.cancel();
    }
  });

  test('the rate is counted down, and the metrics are served', async () => {
    const api = client(it.site, 'key-counted-100');
    const left = async () => Number((await api.get('/v1/me')).headers.get('x-ratelimit-remaining'));
    expect(await left()).toBe(99);
    expect((await api.get('/metrics')).text).toContain('tool="echo"');
  });
}

function describePeople(it) {
  function person() {
    const browser = new Browser(it.site);
    browser.cookies.set('login', 'yes');
    return async (url) => {
      const page = await browser.open(url);
      return browser.submit(page, { decision: 'allow', scope: tickedOn(page) });
    };
  }

  test('an assistant signs in, refreshes, and has a call confirmed', async () => {
    const app = assistant(`${it.site}/v1/mcp`, { redirectUrl: 'http://127.0.0.1/callback' });
    const approve = person();
    await app.finish((await approve(await app.begin())).leavesFor.href);
    const mcp = await app.connect();
    const first = app.held.tokens;
    app.held.tokens = { ...first, access_token: 'no-longer-valid' };
    const erase = async () => (await mcp.callTool({ name: 'erase', arguments: {} })).content[0].text;
    const [url] = /http\S+\/v1\/confirm\/[\w-]+/.exec(await erase());
    expect(app.held.tokens.refresh_token).not.toBe(first.refresh_token);
    expect(url.replace(/[\w-]+$/, '')).toBe(`${it.site}/v1/confirm/`);
    expect((await approve(url)).text).toContain('Approved');
    expect(await erase()).toContain('Erased');
  });

  test("the console's script is served", async () => {
    const { text } = await it.api.get('/console', { cookie: 'login=yes' });
    const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(text)[1], `${it.site}/console`));
    expect([script.status, (await script.text()).length > 100_000]).toEqual([200, true]);
  });
}

const resultOf = async ({ api }, name, input = {}) => {
  const { status, body } = await api.action(name, input);
  return status === 200 ? body.data : `${status} ${body.message}`;
};

function describeMethods(it) {
  const { shop, stranger } = it;

  test('http, grpc, code and sdk tools run', async () => {
    expect(await resultOf(it, 'order')).toEqual({ ok: true });
    expect(shop.last.headers.authorization).toBe(`Bearer ${TOKEN}`);
    expect(await resultOf(it, 'item', { text: 'Kettle' })).toMatchObject({ name: 'Kettle' });
    expect(await resultOf(it, 'script', { text: `${shop.url}/order` })).toEqual({ ok: true });
    expect(await resultOf(it, 'greet', { text: 'not for the log' })).toEqual({ text: 'not for the log', names: [] });
    expect(it.server.log() + it.server.output()).not.toContain('not for the log');
  });

  test.each(['127.0.0.1', 'localhost'])('a service on %s that nothing names is not reached', async (host) => {
    const location = `http://${host}:${stranger.port}/`;
    shop.answers(reply(302, '', { location }));
    expect(await resultOf(it, 'order')).toContain('egress.allow');
    expect(await resultOf(it, 'script', { text: location })).toContain('egress.allow');
    expect(stranger.requests).toEqual([]);
  });

  test('a pattern that backtracks gets its true verdict', async () => {
    expect(await resultOf(it, 'either', { text: `${'a'.repeat(60)}b` })).toBe(true);
    expect(await resultOf(it, 'either', { text: `${'a'.repeat(60)}c` })).toContain('must match');
  });

  test('a tenant defines, imports and runs tools', async () => {
    const acme = tenant(it.site, 'key-main', 'acme');
    expect(await acme.result(await acme.create(custom()))).toEqual({ ok: true });
    const schemaContent = {
      openapi: '3.0.3',
      info: { title: 'Shop', version: '1' },
      paths: { '/items': { get: { responses: {} } } },
    };
    const api = await acme.connect({ baseUrl: `http://localhost:${stranger.port}` });
    const { tools } = dataOf(await acme.importInto(api, { schemaContent }));
    expect((await acme.execute(tools[0])).body.error).toContain('egress.allow');
    expect(stranger.requests).toEqual([]);
  });
}

/** These depend on the runtime, and not on the host. */
function describeWorkerLimits(it, host) {
  test.each([
    ['script_spin', '504'],
    ['script_hog', 'more than 128 MB'],
    ['script_deep', 'recurses too deeply'],
    ['package_spin', '504'],
    // Deno stops the worker and tells nobody, so the call runs into its timeout.
    ['package_hog', host.includes('Deno') ? '504' : 'ran out of memory'],
  ])('%s is stopped, and the server goes on', async (name, words) => {
    expect(await resultOf(it, name)).toContain(words);
    expect(await resultOf(it, 'greet', { text: 'next' })).toMatchObject({ text: 'next' });
  });
}
