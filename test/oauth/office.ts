import { beforeAll, expect } from 'vitest';
import { client } from '../support/http.js';
import { assistant, person } from '../support/oauth.js';
import { sharedProject, tool } from '../support/project.js';

export const eventually = (read) => expect.poll(read, { timeout: 10_000, interval: 50 });

export const SETTINGS = {
  version: 1,
  name: 'Office',
  scopes: {
    READ: 'Read notes',
    WRITE: 'Write notes',
    BILLING: 'In no role',
    ...Object.fromEntries(
      ['SEND_CAMPAIGNS', 'API_KEYS', 'WRITE_WORKSPACE'].map((name) => [name, { description: name, privileged: true }]),
    ),
  },
  oauth: { rate: 500 },
  roles: { viewer: ['READ'], admin: ['READ', 'WRITE', 'SEND_CAMPAIGNS', 'API_KEYS', 'WRITE_WORKSPACE'] },
};

const input = { type: 'object', properties: { text: { type: 'string' } } };
const write = { class: 'write', scopes: ['WRITE'], input };
const NOTE = '(input) => ({ ...input, run: crypto.randomUUID() })';

export const TOOLS = {
  ...tool('look', { scopes: ['READ'] }, '(_, { caller }) => ({ org: caller.org, subject: caller.subject })'),
  ...tool('need', { input }, '({ text }, context) => context.requireScope(text) ?? {}'),
  ...tool('save', write, NOTE),
  ...tool('erase', { ...write, confirm: true }, NOTE),
  ...tool('bill', { ...write, scopes: ['BILLING'] }, NOTE),
  ...tool('rename', { ...write, scopes: ['WRITE_WORKSPACE'] }, NOTE),
  ...tool('mail', { ...write, class: 'send' }, NOTE),
};

/** Puts the server's clock ahead by the milliseconds in the file `ahead`. */
const CLOCK = `
const { readFileSync } = require('node:fs');
const { now } = Date;
Date.now = () => now() + Number(readFileSync(__dirname + '/ahead', 'utf8'));
`;

/** A served project for the file that asks for it, with an administrator `admin` and a registered client `app`. */
export function office(prepare = async (_project) => ({})) {
  const project = sharedProject({ 'toolc.yaml': SETTINGS, ...TOOLS, 'clock.cjs': CLOCK, ahead: '0' });
  let ahead = 0;
  const it = {
    project,
    server: undefined,
    url: '',
    admin: undefined,
    app: undefined,
    as: (tokens) => client(it.url, tokens?.access_token ?? tokens),
    status: async (tokens) => (await it.as(tokens).get('/v1/me')).status,
    scopes: async (tokens) => (await it.as(tokens).get('/v1/me')).body.scopes,
    async hire(name, role, org = 'acme') {
      const email = `${name}@example.com`;
      const password = await project.must('users', 'add', email, '--role', role, '--org', org);
      return person(it.url, { email, password });
    },
    wait(ms) {
      ahead += ms;
      project.write({ ahead: String(ahead) });
    },
  };
  beforeAll(async () => {
    const env = await prepare(project);
    await project.must('generate');
    it.server = await project.serve([], { NODE_OPTIONS: '--require ./clock.cjs', ...env });
    it.url = it.server.url;
    [it.admin, it.app] = await Promise.all([it.hire('admin', 'admin'), assistant(it.url).register()]);
  });
  return it;
}

export function callOverMcp(api, name, args = {}) {
  return api.send('POST', '/v1/mcp', {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name, arguments: args },
  });
}

/** An OAuth error's status and code. */
export const errorOf = ({ status, body }) => `${status} ${body?.error}`;
