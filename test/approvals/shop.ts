import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { beforeAll } from 'vitest';
import { deploy } from '../store/support/deployment.js';
import { person } from '../support/oauth.js';
import { sharedProject, tool } from '../support/project.js';

export const ENV = { TOOLC_SECRET: 'a secret for these tests alone', SHOP_TOKEN: 'first-token' };

/** Notes each run in a file, and then does as `act` says. */
const HANDLER = `
import { appendFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { ToolError } from 'toolc/runtime';

export default async (input, { caller }) => {
  appendFileSync(process.env.RUNS, JSON.stringify({ ...input, as: caller.subject }) + '\\n');
  if (input.act === 'refuse') throw new ToolError('The key sk_hidden was declined.');
  if (input.act === 'throw') throw new Error('Crashed');
  if (input.act === 'hang') await setTimeout(60_000);
  return { receipt: 'receipt-of-' + input.id, key: 'sk_hidden' };
};
`;

const SETUP = `
import { appendFileSync } from 'node:fs';

export function onApprovalNeeded(request) {
  appendFileSync(process.env.TOLD ?? 'told', JSON.stringify(request) + '\\n');
  if (request.arguments.act === 'deaf') throw new Error('Nobody listens');
  if (request.arguments.act === 'slow') return new Promise(() => {});
}
`;

const text = { type: 'string' };
const properties = { id: text, act: text, amount: { type: 'integer', minimum: 1, default: 500 } };
const input = { type: 'object', required: ['id'], properties };

export const REFUND = {
  class: 'send',
  scopes: ['REFUND'],
  summary: 'Refund {amount} for {id}',
  input: { ...input, properties: { ...properties, asker: text, token: text } },
  bind: { asker: 'caller.subject', token: { env: 'SHOP_TOKEN' } },
  propose: { scopes: ['WORK'], returns: ['receipt'] },
};

const write = { class: 'write', scopes: ['WORK'], input };
const TOOLS = {
  refund: REFUND,
  rotate: { class: 'operator', scopes: ['RULE'], input, propose: { scopes: ['WORK'] } },
  erase: { ...write, confirm: true },
  pay: { ...write, confirm: { when: { properties: { amount: { exclusiveMinimum: 100 } } } } },
};

const SETTINGS = {
  version: 1,
  name: 'shop',
  console: true,
  scopes: { WORK: 'Work', REFUND: 'Refund', RULE: 'Rule' },
  oauth: {},
  roles: { worker: ['WORK'], clerk: ['WORK', 'REFUND'], admin: ['WORK', 'REFUND', 'RULE'], guest: [] },
};

export const FILES = Object.assign(
  { 'toolc.yaml': SETTINGS, 'tools/_handler.ts': HANDLER, 'tools/_setup.ts': SETUP },
  ...Object.entries(TOOLS).map(([name, definition]) => ({
    ...tool(name, definition),
    [`tools/${name}.ts`]: "export { default } from './_handler.js';\n",
  })),
);

export function builtShop() {
  const made = sharedProject(FILES);
  beforeAll(async () => {
    await made.must('generate');
    await made.must('build');
  });
  return made;
}

const SITE = 'https://shop.example';

/** The shop on a database of its own, behind a proxy that gives requests to its servers in turn. */
export async function openShop(project, store, replicas = 1) {
  const site = await deploy(project, store);
  const told = project.path(`told-${randomUUID()}`);
  let turn = 0;
  const next = () => shop.servers[turn++ % shop.servers.length];
  const route = (url) => url.replace(SITE, next().url);
  const shop = {
    ...site,
    url: SITE,
    route,
    servers: [],
    start: (env = {}) => site.start({ ...ENV, TOOLC_PUBLIC_URL: SITE, TOLD: told, ...env }),
    as: (key) => next().as(key),
    runs: () => site.runs().map((line) => JSON.parse(line)),
    told: () =>
      readFileSync(told, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    async hire(role, org = 'default', email = `${role}@${org}.example`) {
      const { stdout } = await site.toolc('users', 'add', email, '--role', role, '--org', org);
      return person(SITE, { email, password: stdout.trim() }, route);
    },
    call: (name, args, headers = {}) => shop.as(shop.agent).call(name, args, headers),
    propose: async (args, name = 'refund') => (await shop.call(`propose_${name}`, args)).body.data.result,
    state: async ({ proposal_id }) => (await shop.call('get_proposal', { proposal_id })).body.data.result,
    async decide(url, decision, fields = {}, who = shop.admin) {
      return who.submit(await who.visit(url), { decision, ...fields });
    },
    /** Brings the end of every approval's status so much nearer. */
    age: (ms) => site.database.execute(`update approvals set ends_at = ends_at - ${ms}`),
  };
  [shop.agent, shop.admin, ...shop.servers] = await Promise.all([
    site.key('--name', 'Support bot'),
    shop.hire('admin'),
    ...Array.from({ length: replicas }, () => shop.start()),
  ]);
  return shop;
}
