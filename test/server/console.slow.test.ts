import { beforeAll, describe, expect, test } from 'vitest';
import { addUser, consoleOf, develop, MARKUP, NOTES, SETTINGS, taking } from '../support/console.js';
import { client } from '../support/http.js';
import { Browser } from '../support/oauth.js';
import { project, sharedProject, tool } from '../support/project.js';
import { ALL_SCOPES, custom, dataOf, tenant } from '../tools-api/tenants.js';

async function signIn(url, { email, password }) {
  const browser = new Browser(url);
  await browser.openAs(`${url}/console`, email, password);
  return consoleOf(browser);
}

const reasons = async (person, as) =>
  Object.fromEntries((await person.get(`tools?as=${as}`)).body.map(({ name, hidden }) => [name, hidden ?? null]));
const SEND = 'A send tool runs only on /v1/actions, with a key that has its scopes and can send.';
const OPERATOR = 'An operator tool runs only in the console, for a signed-in person.';

describe('with console: true', () => {
  const made = sharedProject(NOTES);
  let url;
  let owner;
  let reader;
  let stranger;
  beforeAll(async () => {
    ({ url } = await made.serve());
    owner = await signIn(url, await addUser(made, 'owner@example.com', 'owner'));
    reader = await signIn(url, await addUser(made, 'reader@example.com', 'reader'));
    stranger = await signIn(url, await addUser(made, 'stranger@example.com', 'owner', 'other'));
  });

  test('the page runs only its own script, which is cached by its ETag', async () => {
    const page = await owner.browser.open(`${url}/console`);
    const policy = page.headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    expect(policy).not.toContain('unsafe');
    expect(page.text).toContain('src="/console/assets/app.js"');
    const script = await client(url).get('/console/assets/app.js');
    expect(script.text).toMatch(/react-dom [\d.]+ \(MIT\)/);
    const again = await client(url).get('/console/assets/app.js', { 'if-none-match': script.headers.get('etag') });
    expect([again.status, again.text]).toEqual([304, '']);
    expect((await client(url).get('/console/assets/constructor')).status).toBe(404);
  });

  test.each([
    ['br, gzip;q=0.5', 'gzip'],
    ['gzip;q=0, identity', null],
    ['identity', null],
  ])('its script is sent to a browser that accepts %s with the encoding %s', async (accepted, encoding) => {
    const { headers, text } = await client(url).get('/console/assets/app.js', { 'accept-encoding': accepted });
    expect([headers.get('content-encoding'), headers.get('vary')]).toEqual([encoding, 'accept-encoding']);
    expect(text).toContain('react-dom');
  });

  test('a bearer token opens nothing', async () => {
    const api = client(url, await made.key('--scopes', 'READ,WRITE,ADMIN'));
    expect((await api.get('/console')).text).toContain('name="password"');
    expect((await api.get('/console/api/tools')).status).toBe(401);
    expect((await api.send('POST', '/console/api/tools/lift_block', {})).status).toBe(401);
  });

  test('another origin is refused, and so is a call without the form token', async () => {
    for (const headers of [{ origin: 'http://127.0.0.1:1' }, { 'sec-fetch-site': 'same-site' }]) {
      expect((await owner.get('tools', headers)).status).toBe(403);
      expect((await owner.run('lift_block', {}, headers)).status).toBe(403);
    }
    for (const token of ['', 'another'])
      expect((await owner.run('lift_block', {}, { 'x-form-token': token })).status).toBe(403);
  });

  test('a role decides what runs: operator tools do, and send tools never', async () => {
    expect((await owner.run('lift_block')).body.result).toBe('Lifted');
    expect((await owner.run('mail_note')).body.code).toBe('not_found');
    expect((await reader.run('lift_block')).body.message).toBe('There is no such tool.');
    expect((await reader.run('save_note?as=role:owner')).status).toBe(403);
    const { body, headers } = await reader.run('read_note', { id: 1 });
    expect(body.result).toEqual({ id: 1, org: 'default', text: MARKUP });
    expect(body.text).toContain(`<<<UNTRUSTED_CONTENT>>>\n${JSON.stringify(body.result)}\n`);
    expect(headers.get('x-ratelimit-limit')).toBe('600');
  });

  test('arguments are taken as they are, and a repeated key runs once', async () => {
    expect((await owner.run('read_note', { id: '1' })).status).toBe(422);
    expect((await owner.run('read_note', '{"id":')).status).toBe(400);
    const save = async (key) => (await owner.run('save_note', {}, { 'idempotency-key': key })).body.result.saves;
    expect([await save('a'), await save('a'), await save('b')]).toEqual([1, 1, 2]);
  });

  test('each viewer is told why a tool is hidden', async () => {
    const needsWrite = 'This needs the scope WRITE.';
    const shared = { read_note: null, save_note: needsWrite, wipe_notes: needsWrite, mail_note: SEND };
    expect(await reasons(owner, 'preset:reading')).toEqual({ ...shared, lift_block: OPERATOR });
    expect(await reasons(owner, 'role:reader')).toEqual({ ...shared, lift_block: 'This needs the scope ADMIN.' });
    await made.key('--scopes', 'READ', '--name', 'boxed', '--limit', 'mailbox=1');
    const { id } = (await owner.get('overview')).body.viewers.at(-1).choices.at(-1);
    expect((await reasons(owner, id)).read_note).toContain('This key is limited by mailbox.');
    expect((await owner.get('tools?as=preset:constructor')).status).toBe(404);
  });

  test('without TOOLS_AUDIT a person sees only what their scopes cover, and their own calls', async () => {
    await client(url, await made.key('--scopes', 'WRITE', '--name', 'payroll')).call('save_note');
    await Promise.all([owner.run('lift_block'), reader.run('read_note', { id: 1 })]);
    const key = (await owner.get('overview')).body.viewers.at(-1).choices.at(-1).id;
    const { viewers } = (await reader.get('overview')).body;
    expect(viewers.flatMap(({ choices }) => choices.map(({ id }) => id))).toEqual(['me', 'preset:reading']);
    for (const as of ['me', 'preset:reading']) expect(await reasons(reader, as)).toEqual({ read_note: null });
    for (const path of ['tools', 'exports/mcp', 'exports/mcp/save_note', 'files/mcp'])
      for (const as of ['role:owner', 'preset:writing', key])
        expect((await reader.get(`${path}?as=${as}`)).status, `${path} as ${as}`).toBe(404);
    for (const name of ['save_note', 'lift_block', 'mail_note'])
      expect((await reader.get(`tools/${name}`)).body.message).toBe('There is no such tool.');
    expect(new Set((await reader.get('calls')).body.calls.map(({ who }) => who))).toEqual(
      new Set(['reader@example.com']),
    );
    expect((await owner.get('calls')).text).toContain('payroll');
  });

  test('an export is what the CLI prints, and costs what budget says', async () => {
    const { tokens, tools, toolsets } = JSON.parse(await made.must('budget', '--format', 'json'));
    expect((await owner.get('exports/openai')).body).toMatchObject({ tokens, tools, toolsets, mostTools: 128 });
    expect((await owner.get('files/gemini?as=preset:reading')).body).toEqual(
      JSON.parse(await made.must('export', 'gemini', '--preset', 'reading')),
    );
    expect((await owner.get('exports/openai-strict/save_note')).body.notices.join()).toContain('tags');
    expect((await owner.get('exports/openai/lift_block')).status).toBe(404);
  });

  test('an export is offered in each mode', async () => {
    expect((await owner.get('files/openai?mode=code&as=preset:reading')).body).toEqual(
      JSON.parse(await made.must('export', 'openai', '--mode', 'code', '--preset', 'reading')),
    );
    expect((await owner.get('exports/openai?mode=few')).status).toBe(404);
  });

  test('a search ranks what the person is shown, and finds a name in any spelling or by a part', async () => {
    const found = async (person, q) => (await person.get(`search?${new URLSearchParams({ q })}`)).body;
    expect((await found(owner, 'wiping the notes'))[0]).toBe('wipe_notes');
    expect((await found(owner, 'mail/note'))[0]).toBe('mail_note');
    expect(await found(owner, 'ft_blo')).toEqual(['lift_block']);
    expect(await found(reader, 'mail_note')).toEqual(['read_note']);
    expect(await found(owner, '?')).toEqual([]);
  });

  test("an organization sees none of another's tools, keys or calls", async () => {
    const key = await made.key('--scopes', ALL_SCOPES, '--org', 'other', '--name', 'theirs');
    const stored = custom('return { mine: true };', { class: 'read' });
    const { name } = dataOf(await tenant(url, key, 'other').post(stored), 201);
    await expect.poll(() => reasons(stranger, 'me')).toHaveProperty(name);
    expect((await stranger.get(`tools/${name}`)).text).not.toContain('mine');
    expect(await reasons(owner, 'me')).not.toHaveProperty(name);
    expect([(await owner.get(`tools/${name}`)).status, (await owner.run(name)).status]).toEqual([404, 404]);

    const keys = (await stranger.get('overview')).body.viewers.at(-1).choices;
    expect(keys.map(({ label }) => label)).toEqual([expect.stringMatching(/^theirs /)]);
    expect((await owner.get(`tools?as=${keys[0].id}`)).status).toBe(404);

    const { requestId } = (await stranger.run('read_note', { id: 424242 })).body;
    const calls = await stranger.get('calls');
    const call = { requestId, tool: 'read_note', route: 'console', who: 'stranger@example.com', outcome: 'ok' };
    expect(calls.body.calls[0]).toMatchObject(call);
    expect(calls.text).not.toContain('424242');
    const others = (await owner.get('calls')).text;
    expect(others).toContain('reader@example.com');
    expect(others).not.toContain(requestId);
  });
});

test("a search finds an operation by its whole path, and exports start in the project's mode", async () => {
  const at = (name, method, path) =>
    tool(name, {
      class: 'write',
      api: 'shop',
      http: { method, path },
      ...taking({ id: { type: 'string' } }, { required: ['id'] }),
    });
  const made = project({
    'toolc.yaml': { ...SETTINGS, console: true, mode: 'code', apis: { shop: { baseUrl: 'http://127.0.0.1:9' } } },
    ...at('first', 'POST', '/bins/{id}/lid'),
    ...at('second', 'POST', '/bins/{id}'),
    ...at('third', 'DELETE', '/bins/{id}'),
  });
  const person = await signIn((await made.serve()).url, await addUser(made, 'owner@example.com', 'owner'));
  const best = async (q) => (await person.get(`search?${new URLSearchParams({ q })}`)).body[0];
  expect([await best('/bins/{bin_id}'), await best('DELETE /bins/{id}')]).toEqual(['second', 'third']);
  expect((await person.get('files/mcp')).body.map(({ name }) => name)).toEqual(['search_tools', 'run_code']);
});

test("a tool's page names what it uses, and shows nothing of how that is reached", async () => {
  const made = project({
    'toolc.yaml': {
      ...SETTINGS,
      console: true,
      apis: {
        files: { command: ['./hidden'], env: { A: 'hidden' } },
        chat: { baseUrl: 'http://127.0.0.1:9/hidden', auth: { type: 'caller' } },
      },
      databases: { shop: { url: 'sqlite:hidden.db' } },
    },
    'tools/_setup.ts': 'export const credentialFor = () => "hidden";',
    ...tool('note', { api: 'files', mcp: { tool: 'read_text_file' } }),
    ...tool('posts', { api: 'chat', http: { method: 'GET', path: '/hidden' } }),
    ...tool('orders', { sql: { database: 'shop', statement: 'select a from hidden' } }),
  });
  const person = await signIn((await made.serve()).url, await addUser(made, 'owner@example.com', 'owner'));
  const pages = await Promise.all(
    ['note', 'posts', 'orders'].map(async (it) => (await person.get(`tools/${it}`)).body),
  );
  expect(pages).toMatchObject([
    { method: 'mcp', api: 'files', upstreamTool: 'read_text_file' },
    { method: 'http', api: 'chat', callsAs: { holder: 'caller' } },
    { method: 'sql', database: 'shop' },
  ]);
  expect(JSON.stringify(pages)).not.toContain('hidden');
});

test("a search finds a renamed tool by its operation's id", async () => {
  const get = (operationId) => ({
    get: { operationId, summary: 'Gives it.', responses: { 200: { description: 'It' } } },
  });
  const made = project({
    'toolc.yaml': { ...SETTINGS, console: true },
    'shop.json': {
      openapi: '3.1.0',
      info: { title: 'Shop', version: '1' },
      servers: [{ url: 'http://127.0.0.1:9' }],
      paths: { '/a': get('bins/open'), '/b': get('bins/open-all') },
    },
  });
  await made.must('import', 'openapi', 'shop.json', '--api', 'shop');
  const file = 'tools/shop/bins_open.yaml';
  made.write({ [file]: made.read(file).replace('name: bins_open', 'name: lift_lid') });
  const person = await signIn((await made.serve()).url, await addUser(made, 'owner@example.com', 'owner'));
  for (const q of ['bins/open', 'GET /a'])
    expect((await person.get(`search?${new URLSearchParams({ q })}`)).body[0]).toBe('lift_lid');
});

test('the link of dev signs in once, to a session that serve does not know', async () => {
  const made = project({ ...NOTES, 'toolc.yaml': SETTINGS });
  expect((await client((await made.serve()).url).get('/console')).status).toBe(404);

  const dev = await develop(made);
  try {
    const browser = new Browser(dev.url);
    expect(await browser.open(dev.link)).toMatchObject({ status: 200, url: `${dev.url}/console` });
    expect((await new Browser(dev.url).open(dev.link)).status).toBe(401);
    expect((await browser.open(dev.link)).text).toContain('app.js');
    const developer = await consoleOf(browser);
    expect((await developer.run('lift_block')).body.result).toBe('Lifted');
    await client(dev.url, await made.key('--scopes', 'READ', '--name', 'bot')).call('read_note', { id: 1 });
    expect((await developer.get('calls')).body.calls[0]).toMatchObject({
      tool: 'read_note',
      route: 'agent',
      who: 'bot',
    });

    made.write(NOTES);
    const { url } = await made.serve();
    expect((await browser.open(`${url}/console/api/tools`)).status).toBe(401);
    dev.child.stdin.write('\n');
    await expect.poll(() => dev.output().match(/\/console\?code=\S+/g)).toHaveLength(2);
    const unspent = dev.output().match(/\/console\?code=\S+/g)[1];
    expect((await new Browser(url).open(url + unspent)).text).toContain('name="password"');
  } finally {
    await dev.stop('SIGTERM');
  }
});

test("a built server has the console, below a base path and with the application's own people", async () => {
  const made = project({
    ...NOTES,
    'tools/_setup.ts': `export default {
      basePath: '/agents',
      authenticatePerson: ({ headers }) =>
        headers.cookie?.includes('app=ann') ? { org: 'acme', subject: 'ann', role: 'reader' } : null,
    };`,
  });
  await made.must('build');
  const { url } = await made.serveBuilt();
  const browser = new Browser(url);
  expect((await browser.open(`${url}/console`)).status).toBe(401);
  browser.cookies.set('app', 'ann');
  expect((await browser.open(`${url}/console`)).text).toContain('href="/agents/console/assets/app.css"');
  expect((await browser.open(`${url}/console/assets/app.css`)).text).toContain('.badge');
  const ann = await consoleOf(browser);
  expect((await ann.run('read_note', { id: 2 })).body.result.org).toBe('acme');
  expect((await ann.get('exports/mcp')).body.tools).toMatchObject([{ name: 'read_note' }]);
});

test('a fetch host gets the script uncompressed, since Next.js would compress it again', async () => {
  const made = project({
    ...NOTES,
    'ask.ts': `import { createServer } from './generated/server.js';
      const request = new Request('http://localhost/console/assets/app.js', { headers: { 'accept-encoding': 'gzip' } });
      const response = await createServer().fetch(request);
      console.log(response.headers.get('content-encoding'), (await response.text()).includes('react-dom'));`,
  });
  await made.must('generate');
  made.link('tsx');
  expect((await made.run(process.execPath, ['--import', 'tsx', 'ask.ts'])).stdout.trim()).toBe('null true');
});
