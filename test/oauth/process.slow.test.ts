import { beforeAll, expect, test } from 'vitest';
import { client } from '../support/http.js';
import { assistant, person } from '../support/oauth.js';
import { sharedProject } from '../support/project.js';
import { callOverMcp, SETTINGS, TOOLS } from './office.js';

/** On a signal, writes whether any script in the process has one of the provider's messages. That holds for a bundle too. */
const SPY = `
const { Session } = require('node:inspector');
const { writeFileSync } = require('node:fs');
process.on('SIGUSR2', () => {
  const session = new Session();
  const sources = [];
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { scriptId } }) =>
    session.post('Debugger.getScriptSource', { scriptId }, (_, found) => sources.push(found?.scriptSource ?? '')));
  session.post('Debugger.enable');
  session.disconnect();
  writeFileSync(__dirname + '/loaded', String(sources.some((it) => it.includes('authorization request has ' + 'expired'))));
});
`;

const project = sharedProject({ 'toolc.yaml': SETTINGS, ...TOOLS, 'spy.cjs': SPY });
const email = 'admin@example.com';
let password;
let key;
beforeAll(async () => {
  await project.must('generate');
  await project.must('build');
  password = await project.must('users', 'add', email, '--role', 'admin');
  key = await project.key('--scopes', 'READ');
});

const env = { NODE_OPTIONS: '--require ./spy.cjs' };
const STARTS = Object.entries({ serve: () => project.serve([], env), build: () => project.serveBuilt(env) });

async function hasLoadedProvider({ child }) {
  project.write({ loaded: '' });
  child.kill('SIGUSR2');
  await expect.poll(() => project.read('loaded'), { timeout: 20_000 }).not.toBe('');
  return JSON.parse(project.read('loaded'));
}

test.each(STARTS)('the server of toolc %s loads the provider only for OAuth, and logs only JSON', async (_, start) => {
  const server = await start();
  let printed = '';
  server.child.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  expect((await callOverMcp(client(server.url, key), 'look')).status).toBe(200);
  expect((await client(server.url, 'x'.repeat(43)).get('/v1/me')).status).toBe(401);
  expect(await hasLoadedProvider(server)).toBe(false);

  const app = await assistant(server.url).register();
  const admin = person(server.url, { email, password });
  const first = await app.connect(admin);
  const second = (await app.refresh(first)).body;
  expect((await client(server.url, second.access_token).call('look')).status).toBe(200);
  expect(await hasLoadedProvider(server)).toBe(true);
  await app.revoke(second.refresh_token);
  await app.refresh(first);
  await admin.visit(app.request({ client_id: 'nobody' }).url);
  for (const path of ['jwks', 'end', 'end/confirm', 'authorize/x', 'consent/x', 'token', 'register/x', 'other'])
    for (const form of [undefined, {}])
      expect((await admin.open(`${server.url}/v1/oauth/${path}`, form)).status, path).toBeLessThan(500);
  await server.stop('SIGTERM');

  const lines = server.log().trim().split('\n');
  const entries = lines.filter((line) => !line.includes('Unsupported runtime')).map((line) => JSON.parse(line));
  expect(entries.filter(({ level }) => level === 'error')).toEqual([]);
  for (const secret of [password, first.access_token, first.refresh_token]) expect(server.log()).not.toContain(secret);
  expect(printed).toBe('');
});
