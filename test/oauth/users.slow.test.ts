import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { accessToken } from '../../scripts/sign-in.js';
import { CLI } from '../support/project.js';
import { office } from './office.js';

const site = office();
const { project } = site;

function users(args, input = '') {
  const options = { cwd: project.dir, env: { ...process.env, ...project.env }, input };
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, 'users', ...args.split(' ')], options);
  return { status, stdout: String(stdout), stderr: String(stderr) };
}

test('a person is added with a password from stdin, listed, changed and removed', async () => {
  const added = users('add Second@Example.com --role viewer --password-stdin', 'caf\u00e9 au lait, please\n');
  expect(added).toMatchObject({ status: 0, stdout: '' });
  const token = await accessToken(site.url, 'SECOND@example.com', 'cafe\u0301 au lait, please');
  expect((await site.as(token).get('/v1/me')).body.organization_id).toBe('default');

  expect(users('set-role second@example.com --role admin').status).toBe(0);
  const listed = { id: expect.stringMatching(/^user_/), role: 'admin', createdAt: expect.any(String) };
  expect(JSON.parse(users('list --format json').stdout)).toEqual([
    { ...listed, email: 'admin@example.com', org: 'acme' },
    { ...listed, email: 'second@example.com', org: 'default' },
  ]);
  expect(users('remove second@example.com').status).toBe(0);
  expect(users('list').stdout).toMatch(
    /^ID +EMAIL +ORG +ROLE +ADDED\nuser_\w+ +admin@example.com +acme +admin +\S+\n$/,
  );
});

test.each([
  ['add ADMIN@example.com --role viewer', 'has an account already'],
  ['add nobody --role viewer', 'not an email address'],
  ['add third@example.com --role veiwer', 'viewer'],
  ['add third@example.com --role viewer --password-stdin', '12 to 1,000 characters'],
  ['set-role third@example.com admin', 'Nobody has that address'],
  ['reset-password third@example.com', 'Nobody has that address'],
  ['remove third@example.com', 'Nobody has that address'],
])('users %s is refused', (args, words) => {
  expect(users(args, 'short\n')).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(words) });
});
