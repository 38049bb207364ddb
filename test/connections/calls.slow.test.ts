import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { eventually } from '../store/support/deployment.js';
import { client } from '../support/http.js';
import { accountOf, deployment } from './site.js';

const site = deployment();
const keyed = (key) => ({ 'idempotency-key': key });
const countOf = (list, account) => list.filter((it) => it === account).length;
const mcp = async (who, name, args, query = '') => {
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } };
  return (await who.send('POST', `/v1/mcp${query}`, message)).body.result.content[0].text;
};

test('without a connection nothing runs, every surface gives the link, and the key stays usable', async () => {
  const { member, vendor } = site;
  const { status, body } = await member.call('change', {}, keyed('first'));
  expect([status, body.code, vendor.changes]).toEqual([403, 'connect_required', []]);
  expect(body.message).toContain(body.connect_url);
  expect(await mcp(member, 'me', {})).toContain(body.connect_url);
  expect((await member.action('me', {})).body.connect_url).toBe(body.connect_url);
  expect((await member.call('confirmed')).body.code).toBe('connect_required');
  expect((await site.admin.call('me')).body.connect_url).not.toBe(body.connect_url);
  const script = { code: 'try { return await tools.me({}); } catch { return "caught"; }' };
  expect(await mcp(member, 'run_code', script, '?mode=code')).toContain(`open ${body.connect_url} and`);

  await member.connect('first');
  expect(accountOf(await member.at(site.servers[1]).call('change', {}, keyed('first')))).toBe('first');
  expect(await mcp(member, 'run_code', script, '?mode=code')).toContain('"first"');
  expect((await member.call('confirmed')).body.code).toBe('reauth_required');
});

test("a proposal waits for its approver's connection, and runs with it", async () => {
  const { member, admin, vendor, servers } = site;
  const { text } = await member.call('propose_announce', {}, keyed('proposed'));
  const id = /\/v1\/confirm\/[\w-]+/.exec(text)[0];
  const approve = async () => admin.browser.submit(await admin.visit(servers[0].url + id), { decision: 'allow' });
  const refused = await approve();
  expect([refused.status, refused.text]).toEqual([
    403,
    expect.stringContaining(`href="${servers[0].url}/v1/connect/chat/`),
  ]);
  await admin.connect('approver');
  await approve();
  expect(vendor.changes.at(-1)).toBe('approver');
});

test.each(['me', 'by_graphql', 'by_soap', 'by_code', 'by_handler', 'by_grpc', 'by_mcp'])(
  "%s carries each person's own token",
  async (name) => {
    const people = { [`${name} a`]: site.admin, [`${name} m`]: site.member };
    const accounts = Object.keys(people);
    for (const account of accounts) await people[account].connect(account, {}, /grpc|mcp/.test(name) ? name : 'me');
    const mixed = [...accounts, ...accounts, ...accounts];
    const callAll = async () => (await Promise.all(mixed.map((it) => people[it].call(name)))).map(accountOf);
    expect(await callAll()).toEqual(mixed);
    for (const account of accounts) site.vendor.expire(account);
    expect(await callAll()).toEqual(mixed);
    site.vendor.revoke(accounts[0]);
    expect(await callAll()).toEqual(mixed.map((it) => (it === accounts[0] ? 'connect_required' : it)));
  },
);

test('fifty writes on two replicas share one refresh, and each is made once', async () => {
  const { member, vendor, servers } = site;
  await member.connect('busy', { onRefresh: () => sleep(200) });
  await eventually(async () => accountOf(await member.at(servers[1]).call('me'))).toBe('busy');
  vendor.expire('busy');
  const answers = await Promise.all(Array.from({ length: 50 }, (_, n) => member.at(servers[n % 2]).call('change')));
  expect(answers.map(accountOf)).toEqual(Array(50).fill('busy'));
  expect([countOf(vendor.refreshes, 'busy'), countOf(vendor.changes, 'busy')]).toEqual([1, 50]);
});

test('a token is refreshed before the service has to refuse it', async () => {
  await site.member.connect('brief', { expiresIn: '0.001' });
  expect(accountOf(await site.member.call('me'))).toBe('brief');
  expect(countOf(site.vendor.refreshes, 'brief')).toBe(1);
});

test.each([
  ['wants the client in the form, answers with one, and puts errors in a 200', { isLoose: true }, 'me'],
  ['gives its refresh token only once', { keepsRefreshToken: true }, 'me'],
  ['refuses a token in a 200', {}, 'lenient'],
])('a vendor that %s', async (account, quirks, name) => {
  const { member, vendor } = site;
  await member.connect(account, quirks);
  for (const _ of [1, 2]) {
    vendor.expire(account);
    expect(accountOf(await member.call(name))).toBe(account);
  }
  vendor.expire(account);
  quirks.onRefresh = () => [200, { error: 'bad_refresh_token' }];
  expect(accountOf(await member.call(name))).toBe('connect_required');
});

test('a token that cannot be refreshed, or is refused when new, asks for a connection', async () => {
  const { member, vendor } = site;
  await member.connect('plain', { hasNoRefresh: true });
  expect(accountOf(await member.call('me'))).toBe('plain');
  vendor.expire('plain');
  expect(accountOf(await member.call('change', {}, keyed('refused')))).toBe('connect_required');
  await member.connect('again');
  expect(accountOf(await member.call('change', {}, keyed('refused')))).toBe('again');
  expect(accountOf(await member.call('never'))).toBe('connect_required');
  expect(accountOf(await member.call('me'))).toBe('again');
});

test.each([
  ['is down', [503, {}], 502],
  ['is over its limit', [429, {}], 429],
  ['does not accept the client', [401, { error: 'invalid_client' }], 502],
  ['answers with a page', [200, '<html></html>'], 502],
])('a token endpoint that %s does not lose the connection', async (account, answer, status) => {
  const { member, vendor, servers } = site;
  await member.connect(account, { onRefresh: () => answer });
  await eventually(async () => accountOf(await member.at(servers[1]).call('me'))).toBe(account);
  vendor.expire(account);
  expect((await member.call('change', {}, keyed(btoa(account)))).status).toBe(status);
  vendor.quirks[account] = {};
  expect(accountOf(await member.at(servers[1]).call('change', {}, keyed(btoa(account))))).toBe(account);
});

test('a refresh that outlasts its call is kept, and holds up nobody else', async () => {
  const { member, admin, vendor } = site;
  let answer = () => {};
  await admin.connect('other');
  await member.connect('slow', { onRefresh: () => new Promise<void>((resolve) => (answer = resolve)) });
  vendor.expire('slow');
  expect(accountOf(await member.call('hasty'))).toBe('timeout');
  expect(accountOf(await admin.call('me'))).toBe('other');
  answer();
  expect([accountOf(await member.call('me')), countOf(vendor.refreshes, 'slow')]).toEqual(['slow', 1]);
});

test("a plain key has no person, but uses the organization's connection, which takes a privileged scope", async () => {
  const { member, admin, project, servers } = site;
  const plain = client(servers[0].url, await project.key('--scopes', 'ALL'));
  expect((await plain.call('me')).body).toMatchObject({
    code: 'forbidden',
    message: expect.stringContaining('--user'),
  });
  expect((await member.pageOf('team')).status).toBe(403);
  await admin.connect('everyone', {}, 'team');
  expect((await Promise.all([plain.call('team'), member.call('team')])).map(accountOf)).toEqual([
    'everyone',
    'everyone',
  ]);
  const stranger = client(servers[0].url, await project.key('--scopes', 'ALL', '--org', 'other'));
  expect(accountOf(await stranger.call('team'))).toBe('connect_required');
});

test('a token is not sent once the address or the client is another', async () => {
  const { member, project, vendor } = site;
  await member.connect('moved');
  const changes = [{ API: `${vendor.url}/api/v2` }, { CLIENT_ID: 'another' }];
  for (const server of await Promise.all(changes.map((env) => project.serve([], env))))
    expect(accountOf(await member.at(server).call('me'))).toBe('connect_required');
  expect(accountOf(await member.call('me'))).toBe('moved');
});

test('no token reaches a caller, the log, the audit or a backup', async () => {
  const { member, project, vendor, servers } = site;
  await member.connect('echoed');
  const [echo, complaint] = await Promise.all([member.call('echo'), member.call('complain')]);
  expect(echo.body.data.result).toEqual({ sent: 'Bearer [redacted]', escaped: 'Bearer%20[redacted]' });
  expect(complaint.body.message).toContain('Bearer [redacted]');
  await project.must('backup', 'copy.db');
  const seen = [project.read('copy.db'), await project.must('audit'), ...servers.map((it) => it.log() + it.output())];
  expect(seen[0]).toContain('connections_by_maker');
  expect(vendor.issued.filter((token) => seen.some((text) => text.includes(token)))).toEqual([]);
});

test('no token reaches the calls that share a failed MCP handshake', async () => {
  const { member, project, servers } = site;
  await member.connect('unwelcome', { isUnwelcome: true }, 'by_mcp');
  const api = client(servers[0].url, await project.key('--user', member.email, '--scopes', 'ALL'));
  for (const { text } of await Promise.all(Array.from({ length: 8 }, () => api.call('by_mcp'))))
    expect(text).toContain('Bearer [redacted]');
});

test('a write is not sent again because the address of its result refuses the token', async () => {
  const { member, vendor } = site;
  await member.connect('redirected');
  expect((await member.call('redirected')).body.message).toContain('may still have happened');
  expect(countOf(vendor.changes, 'redirected')).toBe(1);
});

test('ending a connection, or removing who made it, reaches the other replica', async () => {
  const { member, admin, project, servers } = site;
  const there = async (name) => accountOf(await member.at(servers[1]).call(name));
  await member.connect('ended');
  await eventually(() => there('me')).toBe('ended');
  await member.disconnect();
  await eventually(() => there('me')).toBe('connect_required');
  expect(await there('team')).toBe('everyone');
  await project.must('users', 'remove', admin.email);
  await eventually(() => there('team')).toBe('connect_required');
});
