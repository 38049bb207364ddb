import { expect, test } from 'vitest';
import { diff } from '../../src/contract/breaking/diff.js';
import { addUser } from '../support/console.js';
import { client } from '../support/http.js';
import { person } from '../support/oauth.js';
import { sharedProject, tool } from '../support/project.js';
import { custom, expectError, taking, tenant } from '../tools-api/tenants.js';

const properties = { region: { enum: ['eu', 'us'], default: 'eu' }, teams: { type: 'array' } };
const bound = {
  input: { properties },
  bind: { region: 'caller.claims.region', teams: 'caller.claims.a.example/teams' },
};
const made = sharedProject({
  'toolc.yaml': {
    version: 1,
    name: 'shop',
    scopes: { WORK: 'Work' },
    roles: { admin: ['WORK'] },
    apis: { open: { baseUrl: 'https://open.example', shared: true, bind: { region: 'caller.claims.region' } } },
  },
  'tools/_setup.ts': `export const authenticate = ({ headers }) => ({
    org: 'default',
    subject: 'app',
    scopes: ['WORK', 'TOOLS_READ', 'TOOLS_WRITE', 'TOOLS_EXECUTE'],
    claims: JSON.parse(headers.authorization.slice(7)),
  });`,
  ...tool('claims', {}, '(_, { caller }) => caller.claims'),
  ...tool('move', { ...bound, class: 'write' }, '(input) => input'),
  ...tool('pay', { ...bound, class: 'write', confirm: true }, '(input) => input'),
  ...tool('depots', bound, '(input) => input'),
  ...tool(
    'ship',
    { ...bound, class: 'send', scopes: ['WORK'], propose: { scopes: ['WORK'], returns: ['region'] } },
    '(input) => input',
  ),
});
const user = await addUser(made, 'admin@shop.example', 'admin');
const server = await made.serve();
const claimsIn = (region) => ({ region, 'a.example/teams': ['secret-team'] });
const as = (claims) => client(server.url, JSON.stringify(claims));

test('claims reach a handler and its bound arguments', async () => {
  const api = as(claimsIn('us'));
  expect((await api.call('claims')).body.data.result).toEqual(claimsIn('us'));
  expect((await as(null).call('claims')).body.data.result).toEqual({});
  expect((await api.call('depots')).body.data.result).toEqual({ region: 'us', teams: ['secret-team'] });
  expect((await api.call('depots', { region: 'eu' })).status).toBe(422);
});

test.each([[undefined], [null], [''], ['mars'], [7]])('the claim %j is a refusal, and no default', async (region) => {
  for (const name of ['depots', 'move', 'pay', 'propose_ship']) {
    const { status, text } = await as(claimsIn(region)).call(name);
    expect([name, status, text]).toEqual([name, 403, expect.stringContaining('needs the claim region')]);
  }
});

test("a key does not replay another region's result", async () => {
  const move = async (region) => (await as(claimsIn(region)).call('move', { idempotency_key: 'once' })).status;
  expect([await move('eu'), await move('eu'), await move('us')]).toEqual([200, 200, 409]);
});

test("a proposal runs with its proposer's claims, which are in neither the log nor the audit", async () => {
  const api = as(claimsIn('us'));
  const { proposal_id, review_url } = (await api.call('propose_ship')).body.data.result;
  const admin = person(server.url, user);
  await admin.submit(await admin.visit(review_url), { decision: 'allow' });
  expect((await api.call('get_proposal', { proposal_id })).body.data.result.result).toEqual({ region: 'us' });
  expect(server.log() + (await made.must('audit', '--format', 'json'))).not.toContain('secret-team');
});

test("a tenant's tool cannot be given a claim by a shared API", async () => {
  const acme = tenant(server.url, JSON.stringify(claimsIn('us')), 'default');
  const sent = custom('return parameters;', { apiId: 'open', ...taking({ region: { type: 'string' } }) });
  expectError(await acme.post(sent), 400, "a caller's claim");
});

test('contract tests mock such a tool, and breaking reports another claim', async () => {
  await made.must('generate');
  expect(await made.must('test')).toContain('It binds the claim region');
  const before = made.read('generated/catalog.json');
  const changes = diff(JSON.parse(before), JSON.parse(before.replaceAll('claims.region', 'claims.home')));
  expect(changes).toContainEqual(expect.objectContaining({ code: 'bind-changed', class: 'exposure' }));
});
