import { afterEach } from 'vitest';
import { client } from './http.js';
import { CLI, tool } from './project.js';

export const MARKUP = `</pre><img src=x onerror="alert(1)"><script>alert(2)</script>`;

export const SETTINGS = {
  version: 1,
  name: 'notes',
  scopes: { READ: 'Read notes', WRITE: 'Change notes', ADMIN: { description: 'Run the place', privileged: true } },
  presets: {
    reading: { title: 'Reading agent', scopes: ['READ'] },
    writing: { title: 'Writing agent', scopes: ['WRITE'] },
  },
  roles: { owner: ['READ', 'WRITE', 'ADMIN', 'TOOLS_AUDIT'], reader: ['READ'] },
  toolsets: { notes: 'Notes', office: 'The rest' },
};

export const taking = (properties, more = {}) => ({ input: { type: 'object', properties, ...more } });

/** One tool of each class, and one that must be confirmed. */
export const NOTES = {
  'toolc.yaml': { ...SETTINGS, console: true },
  ...tool(
    'read_note',
    {
      title: 'Read a note',
      description: `Reads one note. ${MARKUP}`,
      scopes: ['READ'],
      toolsets: ['notes'],
      ...taking({ id: { type: 'integer', minimum: 1, description: MARKUP } }, { required: ['id'] }),
      examples: [{ input: { id: 7 } }],
    },
    `({ id }, { caller }) => ({ id, org: caller.org, text: ${JSON.stringify(MARKUP)} })`,
  ),
  ...tool(
    'save_note',
    {
      class: 'write',
      scopes: ['WRITE'],
      toolsets: ['notes'],
      idempotency: 'required',
      ...taking({ tags: { type: 'array', items: { type: 'string' }, uniqueItems: true } }),
    },
    '() => ({ saves: (globalThis.saves = (globalThis.saves ?? 0) + 1) })',
  ),
  ...tool('wipe_notes', { class: 'write', scopes: ['WRITE'], toolsets: ['office'], confirm: true }, '() => "Wiped"'),
  ...tool('lift_block', { class: 'operator', scopes: ['ADMIN'], toolsets: ['office'] }, '() => "Lifted"'),
  ...tool('mail_note', { class: 'send', scopes: ['WRITE'], toolsets: ['office'] }, '() => "Sent"'),
};

export async function addUser(made, email, role, org = 'default') {
  return { email, password: await made.must('users', 'add', email, '--role', role, '--org', org) };
}

/** Gives the running test's person of a role. Each test has its own, as attempts at one password are limited. */
export function peoplePerTest(made) {
  const people = new Map();
  let added = 0;
  afterEach(() => people.clear());
  return async (role) => {
    if (!people.has(role)) people.set(role, await addUser(made, `${role}${++added}@example.com`, role));
    return people.get(role);
  };
}

/** The console's API, with the cookies that `browser` has. */
export async function consoleOf(browser, url = browser.site) {
  const { formToken } = JSON.parse((await browser.open(`${url}/console/api/overview`)).text);
  const cookie = [...browser.cookies].map((pair) => pair.join('=')).join('; ');
  const api = client(`${url}/console/api/`);
  const post = (path, body = {}, headers = {}) =>
    api.send('POST', path, body, { cookie, 'x-form-token': formToken, ...headers });
  return {
    browser,
    post,
    run: (name, body = {}, headers = {}) => post(`tools/${name}`, body, headers),
    get: (path, headers = {}) => api.get(path, { cookie, ...headers }),
  };
}

/** Starts `toolc dev`, and gives the server with the link that it printed. */
export async function develop(made) {
  const server = await made.start(process.execPath, [CLI, 'dev', '--port', '0']);
  const printed = () => /Console: (\S+)\n/.exec(server.output())?.[1];
  while (!printed()) await new Promise((resolve) => server.child.stdout.once('data', resolve));
  return { ...server, link: printed() };
}
