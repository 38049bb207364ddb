import { beforeAll, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { Browser } from '../support/oauth.js';
import { sharedProject, tool } from '../support/project.js';

const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'shop',
    scopes: { READ: 'Read', WRITE: 'Write' },
    roles: { member: ['READ'], owner: ['READ', 'WRITE'] },
  },
  ...tool('whoami', {}, '(_, { caller }) => caller'),
});
const EMAIL = 'person@example.com';
const add = () => made.must('users', 'add', EMAIL, '--role', 'member', '--org', 'acme');
let server;
let password;

beforeAll(async () => {
  password = await add();
  server = await made.serve();
});

test.each([
  [['--user', 'nobody@example.com'], 'Nobody has that address'],
  [['--user', EMAIL, '--org', 'other'], 'belongs to acme'],
])('keys create %j is refused', async (args, words) => {
  const ran = await made.toolc('keys', 'create', '--scopes', 'READ', ...args);
  expect(ran).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(words) });
});

test('a project without connections passes over a form that ends one', async () => {
  const browser = new Browser(server.url);
  const page = await browser.openAs(`${server.url}/account`, EMAIL, password);
  const after = await browser.submit(page, { end_connection: 'chat' });
  expect([after.status, after.text]).toEqual([200, expect.stringContaining(EMAIL)]);
});

test('a key acts for its person, within their role, until they revoke it or are removed', async () => {
  const { stdout, stderr } = await made.toolc(
    'keys',
    'create',
    '--scopes',
    'READ,WRITE',
    '--user',
    EMAIL.toUpperCase(),
  );
  expect(stderr).toContain('It holds WRITE only when their role does');
  const api = client(server.url, stdout.trim());
  const caller = async () => (await api.call('whoami')).body.data.result;
  const [key] = JSON.parse(await made.must('keys', 'list', '--format', 'json'));
  expect(key).toMatchObject({ user: EMAIL, userId: expect.stringMatching(/^user_/) });
  expect(await caller()).toMatchObject({ org: 'acme', subject: key.userId, credentialId: key.id, scopes: ['READ'] });

  await made.must('users', 'set-role', EMAIL, 'owner');
  await expect.poll(caller, { timeout: 5000 }).toMatchObject({ scopes: ['READ', 'WRITE'] });

  const [own, plain] = await Promise.all([
    made.key('--scopes', 'READ', '--user', EMAIL, '--name', '<b>Bot'),
    made.key('--scopes', 'READ', '--org', 'acme', '--name', 'Shared'),
  ]);
  const browser = new Browser(server.url);
  const page = await browser.openAs(`${server.url}/account`, EMAIL, password);
  expect(page.text).toContain('&lt;b&gt;Bot');
  expect(page.text).not.toContain('Shared');
  for (const { id, name } of JSON.parse(await made.must('keys', 'list', '--format', 'json')))
    if (name) await browser.submit(page, { revoke_key: id });
  const statuses = () =>
    Promise.all([own, plain].map(async (it) => (await client(server.url, it).get('/v1/me')).status));
  await expect.poll(statuses, { timeout: 5000 }).toEqual([401, 200]);

  await made.must('users', 'remove', EMAIL);
  await add();
  await expect.poll(async () => (await api.get('/v1/me')).status, { timeout: 5000 }).toBe(401);
  expect(await made.must('keys', 'list')).toMatch(/revoked.*who was removed/);
});
