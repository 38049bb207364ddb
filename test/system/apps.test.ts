import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { build } from 'esbuild';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { dataOf, example, READ_AND_DRAFT } from '../example/example.js';
import { webServer } from '../example/servers.js';
import { addUser, develop, MARKUP, NOTES } from '../support/console.js';
import { client } from '../support/http.js';
import { CHECKOUT, sharedProject, tool } from '../support/project.js';
import { button, checkLayout, sharedBrowser, signIn } from './browser.js';

const browser = sharedBrowser();
const soon = (read) => expect.poll(read, { timeout: 20_000 });

/** A host that is made of the extension's own bridge. `callTool` is the test's MCP client. */
const HOST = `import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';
window.show = async ({ html, input, result }) => {
  const frame = document.body.appendChild(document.createElement('iframe'));
  frame.sandbox = 'allow-scripts';
  frame.style = 'width: 100%; max-width: 680px; border: 0';
  const bridge = new AppBridge(null, { name: 'host', version: '1' }, { serverTools: {} });
  bridge.oncalltool = (params) => callTool(params);
  bridge.onsizechange = ({ height }) => { frame.height = height; };
  bridge.oninitialized = () => bridge.sendToolInput({ arguments: input }).then(() => bridge.sendToolResult(result));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
};`;

describe("the example's app", () => {
  const made = example();
  const input = { thread_id: 'thr_pricing' };
  let server;
  beforeAll(async () => {
    server = await develop(made);
  });

  async function host(key, args) {
    const mcp = new Client({ name: 'host', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
    const requestInit = { headers: { authorization: `Bearer ${key}` } };
    await mcp.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/v1/mcp`), { requestInit }));
    onTestFinished(() => mcp.close());
    const { _meta } = (await mcp.listTools()).tools.find(({ name }) => name === 'get_thread');
    const [{ text: html }] = (await mcp.readResource({ uri: _meta.ui.resourceUri })).contents;
    const result = await mcp.callTool({ name: 'get_thread', arguments: args });
    const { outputFiles } = await build({
      stdin: { contents: HOST, resolveDir: CHECKOUT },
      bundle: true,
      write: false,
    });
    const page = await browser.newPage();
    await page.exposeFunction('callTool', (params) => mcp.callTool(params));
    await page.addScriptTag({ content: outputFiles[0].text });
    await page.evaluate((shown) => globalThis.show(shown), { html, input: args, result });
    return { page, app: page.frameLocator('iframe') };
  }

  async function saveDraft(app, text) {
    await app.getByLabel('Reply').fill(text);
    await button(app, 'Save draft').click();
  }

  test('it shows a conversation under the official bridge, keeps text as text, and saves a draft', async () => {
    const key = await made.key(...READ_AND_DRAFT, '--org', 'bridge');
    const api = client(server.url, key);
    await dataOf(api, 'draft_reply', { ...input, body: MARKUP });
    const { page, app } = await host(key, input);
    await app.getByRole('heading', { name: 'Pricing for 20 seats' }).waitFor();
    await saveDraft(app, 'Thank you. A quote follows today.');
    const bodies = [MARKUP, 'Thank you. A quote follows today.'];
    await soon(() => app.locator('.draft p').allTextContents()).toEqual(bodies);
    expect(await app.locator('main img, main script').count()).toBe(0);
    expect((await dataOf(api, 'get_thread', input)).drafts.map(({ body }) => body)).toEqual(bodies);
    const overflow = () => app.locator('body').evaluate((it) => it.offsetHeight - innerHeight);
    await soon(overflow).toBe(0);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, 'app.png') });
  });

  test('it shows a refusal, and keeps what was typed', async () => {
    const key = await made.key('--scopes', 'READ_UNIBOX');
    const { app } = await host(key, input);
    await saveDraft(app, 'Kept');
    await soon(() => app.getByRole('status').innerText()).toContain('forbidden');
    expect(await app.getByLabel('Reply').inputValue()).toBe('Kept');
    const missing = await host(key, { thread_id: 'thr_none' });
    await soon(() => missing.app.getByRole('status').innerText()).toMatch(/^\w+: /);
  });

  test('the console previews it', async () => {
    const page = await browser.newPage();
    await page.goto(server.link);
    await page.goto(`${server.url}/console#/tools/get_thread`);
    await page.getByLabel(/^thread_id/).fill('thr_pricing');
    await button(page, 'Run').click();
    const app = page.frameLocator('iframe');
    await saveDraft(app, 'From the console');
    await app.getByText('From the console').waitFor();
    await page.getByText('It called draft_reply (ok).').waitFor();
    await checkLayout(page, 'console-app');
  });
});

describe("an app of the official library, in an owner's console", () => {
  const made = sharedProject(NOTES);
  let url;
  let listed;
  let unlisted;
  beforeAll(async () => {
    [listed, unlisted] = await Promise.all(
      [1, 2].map(() => webServer(() => [200, 'Reached', { 'access-control-allow-origin': '*' }])),
    );
    made.link('@modelcontextprotocol/ext-apps');
    const ui = { page: './board.html', calls: ['read_note'], csp: { connectDomains: [listed.url] } };
    made.write({
      ...tool('board', { scopes: ['WRITE'], trusted: true, output: { type: 'array' }, ui }, '() => [1, 2]'),
      'tools/board.html': '<p></p><script type="module" src="./board-page.ts"></script>',
      'tools/board-page.ts': `import { App } from '@modelcontextprotocol/ext-apps';
        const app = new App({ name: 'Board', version: '1' });
        app.ontoolresult = (it) => { document.querySelector('p').textContent = JSON.stringify(it.structuredContent); };
        await app.connect();
        globalThis.call = (name, args) => app.callServerTool({ name, arguments: args }).catch((it) => it.message);`,
    });
    ({ url } = await made.serve());
    return () => [listed, unlisted].map((it) => it.close());
  });

  async function open(role) {
    const page = await browser.newPage();
    await page.goto(`${url}/console#/tools/board`);
    await signIn(page, await addUser(made, `${role}@example.com`, role));
    await button(page, 'Sign out').waitFor();
    return page;
  }

  test('it calls as a model does, and reaches only its own origins', async () => {
    const page = await open('owner');
    await button(page, 'Run').click();
    const app = page.frameLocator('iframe').locator('p');
    await soon(() => app.innerText()).toBe('{"result":[1,2]}');
    const call = (name, args = {}) => app.evaluate((_, it) => globalThis.call(...it), [name, args]);
    expect((await call('read_note', { id: 7 }))._meta['toolc/result']).toMatchObject({ id: 7 });
    for (const name of ['lift_block', 'mail_note', 'no_such_tool'])
      expect(await call(name)).toMatch(/There is no such tool\.$/);
    expect(await call('wipe_notes')).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('reauth_required') }],
    });

    expect(await app.evaluate(() => origin)).toBe('null');
    const reach = (address) =>
      app.evaluate(
        (_, it) =>
          fetch(it).then(
            (reply) => reply.text(),
            () => 'Blocked',
          ),
        address,
      );
    expect(await reach(listed.url)).toBe('Reached');
    for (const address of [unlisted.url, `${url}/console/api/overview`]) expect(await reach(address)).toBe('Blocked');
    await app.evaluate((_, it) => void setTimeout(() => location.assign(it)), unlisted.url);
    await soon(() => browser.takeFaults().join()).toContain('frame-src');
    expect(unlisted.requests).toEqual([]);

    // Outside the frame it is still not of the console's origin.
    await page.goto(`${url}/console/api/apps/board`);
    expect(await page.evaluate('origin')).toBe('null');
    browser.takeFaults();
  });

  test("the page is not served to a person without the tool's scopes, or to nobody", async () => {
    const page = await open('reader');
    expect((await page.request.get(`${url}/console/api/apps/board`)).status()).toBe(404);
    expect((await client(url).get('/console/api/apps/board')).status).toBe(401);
  });
});
