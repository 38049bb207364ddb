import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { eventually, office } from '../oauth/office.js';
import { Browser } from '../support/oauth.js';

const site = office();
const { project } = site;

test('an operator lists and revokes grants', async () => {
  const tokens = await site.app.connect(site.admin);
  const grants = JSON.parse(
    await project.must('grants', 'list', '--org', 'acme ', '--user', 'ADMIN@example.com', '--format', 'json'),
  );
  expect(grants).toMatchObject([{ person: 'admin@example.com', application: 'Helper', scopes: ['READ'] }]);
  await project.must('grants', 'revoke', grants[0].id);
  await eventually(() => site.status(tokens)).toBe(401);
  expect(await project.toolc('grants', 'revoke', grants[0].id)).toMatchObject({ code: 2 });
});

test('an address that an earlier release stored in punycode is one account in every spelling', async () => {
  const password = await project.must('users', 'add', 'old@example.com', '--role', 'viewer', '--org', ' acme ');
  const database = new Database(project.path('.toolc/toolc.db'));
  database.exec("update users set email = 'josé@xn--mller-kva.test' where email = 'old@example.com'").close();
  for (const email of ['josé@müller.test', ' JOSE\u0301@Mu\u0308ller.test\u200b', 'josé@XN--mller-kva.test'])
    expect((await new Browser(site.url).openAs(`${site.url}/account`, email, password)).text).toContain(
      '<dd>acme</dd>',
    );
  expect((await project.toolc('users', 'add', 'josé@müller.test', '--role', 'viewer')).stderr).toContain('already');
});

test('Express and Fastify keep their own / and /account, and get the page below a path', async () => {
  for (const name of ['express', 'fastify', 'tsx']) project.link(name);
  project.write({
    'app.ts': `
      import express from 'express';
      import fastify from 'fastify';
      import { createServer } from './generated/server.js';
      const tools = createServer({ authenticatePerson: () => ({ org: 'acme', subject: 'ann', role: 'viewer' }) });
      const app = fastify();
      await app.register(tools.fastify);
      await app.register(tools.fastify, { prefix: '/agent' });
      for (const path of ['/', '/account']) app.get(path, () => 'ours');
      const other = await app.listen({ port: 0, host: '127.0.0.1' });
      const server = express().use(tools).use('/agent', tools).get('/other', (_, r) => r.send(other)).use((_, r) => r.send('ours'))
        .listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port));`,
  });
  const { url } = await project.start(process.execPath, ['--import', 'tsx', 'app.ts']);
  const text = async (address) => (await fetch(address)).text();
  for (const origin of [url, await text(`${url}/other`)]) {
    expect([await text(origin), await text(`${origin}/account`)]).toEqual(['ours', 'ours']);
    const page = await text(`${origin}/agent/account`);
    expect(page).toContain('Connected assistants');
    expect(page).not.toMatch(/Sign out|Change password/);
  }
});
