import { beforeAll, expect, test } from 'vitest';
import { addUser, consoleOf } from '../support/console.js';
import { OFFERING } from '../support/console-mcp.js';
import { Browser } from '../support/oauth.js';
import { sharedProject, tool } from '../support/project.js';

const made = sharedProject({
  ...OFFERING,
  ...tool('read_diary', { scopes: ['WRITE'], resource: 'notes://diary', confirm: true }, '() => "Dear diary"'),
});
let owner;
let colleague;
let reader;
beforeAll(async () => {
  const { url } = await made.serve();
  const signIn = async (name, role) => {
    const { email, password } = await addUser(made, `${name}@example.com`, role);
    const browser = new Browser(url);
    await browser.openAs(`${url}/console`, email, password);
    return consoleOf(browser);
  };
  owner = await signIn('owner', 'owner');
  [colleague, reader] = await Promise.all([signIn('colleague', 'owner'), signIn('reader', 'reader')]);
});

const read = (person, uri, headers = {}) => person.post('mcp', { method: 'resources/read', params: { uri } }, headers);
const names = async (person, path) => (await person.get(path)).body.map(({ name }) => name);

test('lists follow the viewer, and a read is always made as the person', async () => {
  await made.key('--scopes', 'READ', '--limit', 'folder=a');
  const { viewers, offers } = (await owner.get('overview')).body;
  expect(offers).toEqual(['resources', 'prompts']);
  expect(await names(owner, 'offers/prompts?as=role:reader')).toEqual(['review']);
  expect(await names(owner, `offers/resources?as=${viewers.at(-1).choices[0].id}`)).toEqual([]);
  expect((await reader.get('offers/prompts?as=role:owner')).status).toBe(404);
  expect((await reader.get('offers/constructor')).status).toBe(404);
  const asOwner = await reader.post('mcp?as=role:owner', {
    method: 'resources/read',
    params: { uri: 'notes://ledger' },
  });
  expect(asOwner.body.message).toBe('Resource not found');
});

test('a read needs the form token, is audited as the console’s, and may need confirming', async () => {
  expect((await read(owner, 'notes://ledger', { 'x-form-token': 'forged' })).status).toBe(403);
  expect((await read(owner, 'notes://ledger')).text).toContain('The ledger');
  await expect
    .poll(async () => (await owner.get('calls?tool=read_ledger&outcome=ok')).body.calls)
    .toMatchObject([{ route: 'console' }]);
  expect((await read(owner, 'notes://diary')).body).toMatchObject({
    code: 'reauth_required',
    confirm_url: expect.stringMatching(/^http/),
  });
});

test.each([
  { method: 'tools/call', params: { name: 'move_note' } },
  { method: 'subscriptions/listen', params: {} },
  { method: 'resources/read' },
  [{ method: 'resources/read', params: {} }],
  '{',
])('%j is refused', async (body) => {
  expect((await owner.post('mcp', body)).status).toBe(400);
});

test('arguments that are nested too deeply are refused, with answers or without', async () => {
  const deep = `{"folder":${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
  for (const { body } of [
    await owner.run('move_note', deep),
    await owner.run('move_note/answers', `{"arguments":${deep}}`),
  ])
    expect(body.message).toMatch(/nest|deep/);
});

test('answers count only for the person and the arguments that were asked about, and only once', async () => {
  const { inputRequests, requestState } = (await owner.run('move_note', { folder: 'a' })).body.asked;
  const inputResponses = Object.fromEntries(Object.keys(inputRequests).map((key) => [key, { action: 'decline' }]));
  const answers = { arguments: { folder: 'a' }, requestState, inputResponses };
  for (const [person, body] of [
    [colleague, answers],
    [owner, { ...answers, arguments: { folder: 'b' } }],
    [owner, { ...answers, requestState: 'forged' }],
    [owner, JSON.stringify(answers).slice(0, -1)],
  ])
    expect((await person.run('move_note/answers', body)).status).toBe(400);
  expect(made.has('writes.log')).toBe(false);
  expect((await owner.run('move_note/answers', answers)).body.result.why).toEqual({ action: 'decline' });
  expect((await owner.run('move_note/answers', answers)).body.isReplay).toBe(true);
  expect(made.read('writes.log')).toBe('a\n');
});

test('a task is its starter’s alone, and its key gives the same one', async () => {
  const start = async () => (await owner.run('rebuild', { go: 'never' }, { 'idempotency-key': 'k' })).body.task;
  const { id } = await start();
  for (const refused of [
    await colleague.get(`tasks/${id}`),
    await colleague.post(`tasks/${id}/cancel`),
    await colleague.post(`tasks/${id}/answer`, { inputResponses: {} }),
    await owner.get('tasks/made-up'),
  ])
    expect([refused.status, refused.body.message]).toEqual([404, 'There is no such task.']);
  expect((await owner.post(`tasks/${id}/answer`, { inputResponses: [] })).status).toBe(400);
  expect(await start()).toMatchObject({ id, status: 'working' });
  await owner.post(`tasks/${id}/cancel`);
  await expect.poll(async () => (await owner.get(`tasks/${id}`)).body.status).toBe('cancelled');
});
