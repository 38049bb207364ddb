import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { connecting } from '../../connect/project.js';
import { person } from '../../support/oauth.js';
import { CLI, sharedProject, tool } from '../../support/project.js';

const ENV = { TOOLC_SECRET: 'a secret for these tests alone', CLIENT_SECRET: 'sample' };
const MODERN = { pin: '2026-07-28' };
// No account is ever connected, so nothing is sent to the vendor.
const made = sharedProject({
  ...connecting('https://vendor.example'),
  ...tool(
    'erase',
    {
      class: 'write',
      scopes: ['READ'],
      confirm: true,
      input: { type: 'object', properties: { id: { type: 'string' } } },
    },
    '({ id }) => `erased ${id}`',
  ),
});
Object.assign(made.env, ENV);
let server;
let key;
let owner;
beforeAll(async () => {
  const email = 'owner@example.com';
  const password = await made.must('users', 'add', email, '--role', 'owner');
  [server, key] = await Promise.all([made.serve(), made.key('--scopes', 'READ', '--user', email)]);
  owner = person(server.url, { email, password });
});

/** `answer` is given each link that the client is asked to offer, and gives the user's action. */
async function connect({ mode = MODERN, elicitation = { url: {} }, stdio = undefined, answer = undefined }) {
  const mcp = new Client(
    { name: 'test', version: '1' },
    { versionNegotiation: { mode }, capabilities: { elicitation } },
  );
  const offered = [];
  mcp.setRequestHandler('elicitation/create', async ({ params }) => ({
    action: await answer(params.url, offered.push(params)),
  }));
  const args = [CLI, 'serve', '--stdio', '--cwd', made.dir];
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await mcp.connect(
    stdio
      ? new StdioClientTransport({
          command: process.execPath,
          args,
          env: { ...ENV, ...stdio, TOOLC_API_KEY: key },
          stderr: 'ignore',
        })
      : new StreamableHTTPClientTransport(new URL(`${server.url}/v1/mcp`), { requestInit }),
  );
  onTestFinished(() => mcp.close());
  const call = async (name, args = {}) => (await mcp.callTool({ name, arguments: args })).content[0].text;
  return { offered, call };
}

const approve = async (url) => owner.submit(await owner.visit(url), { decision: 'allow' });

test.each(['HTTP', 'stdio'])('over %s, the call goes on once its page has been used', async (id) => {
  const { offered, call } = await connect({
    stdio: id === 'stdio' && { TOOLC_PUBLIC_URL: server.url },
    async answer(url, time) {
      if (time === 2) await approve(url);
      return 'accept';
    },
  });
  expect(await call('erase', { id })).toContain(`erased ${id}`);
  expect(offered).toMatchObject([
    { mode: 'url', message: 'A person must approve this call. Do so on this page, then continue.' },
    { url: offered[0].url, message: expect.stringContaining('has not happened yet') },
  ]);
});

test.each([
  ['accept', 3],
  ['decline', 1],
  ['cancel', 1],
])('the answer %s approves nothing, and the model is then given the link', async (action, times) => {
  const { offered, call } = await connect({ answer: () => action });
  const said = await call('erase', { id: action });
  expect(said).toContain(`reauth_required: A person must confirm this call. Ask them to open ${offered[0].url} `);
  expect(offered).toHaveLength(times);
});

test('an account to connect is offered too', async () => {
  const { offered, call } = await connect({ answer: () => 'decline' });
  expect(await call('chat_me')).toMatch(/^connect_required: /);
  expect(offered).toMatchObject([{ url: expect.stringContaining(`${server.url}/v1/connect/chat/`) }]);
});

test('an older client on stdio gets the error that asks for the page', async () => {
  const { call } = await connect({ mode: 'legacy', stdio: { TOOLC_PUBLIC_URL: server.url } });
  const { code, data } = await call('erase', { id: 'older' }).catch((error) => error);
  expect({ code, data }).toMatchObject({
    code: -32042,
    data: { elicitations: [{ mode: 'url', elicitationId: expect.any(String) }] },
  });
  await approve(data.elicitations[0].url);
  expect(await call('erase', { id: 'older' })).toContain('erased older');
});

test.each([
  ['takes only forms', { elicitation: {} }],
  ['is older, over HTTP', { mode: 'legacy' }],
  ['could be given only a path', { stdio: {} }],
])('the model is given the link if the client %s', async (id, options) => {
  const { offered, call } = await connect(options);
  expect(await call('erase', { id })).toMatch(/^reauth_required: /);
  expect(offered).toEqual([]);
});
