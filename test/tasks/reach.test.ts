import { expect, test } from 'vitest';
import { sharedProject, tool } from '../support/project.js';

const made = sharedProject({
  'toolc.yaml': { version: 1, name: 'desk', scopes: { WORK: 'Work', PAY: 'See pay' } },
  ...tool('report', {
    scopes: ['WORK'],
    task: true,
    appliesLimits: ['desk'],
    input: { type: 'object', properties: { team: { type: 'string' } } },
    bind: { team: 'caller.claims.team' },
  }),
  'tools/report.ts': 'export default () => 1;',
  'embedded.mjs': `
import { createToolServer } from 'toolc/server';
import catalog from './generated/catalog.json' with { type: 'json' };

const first = { org: 'default', subject: 'test', scopes: ['WORK', 'PAY'], claims: { team: 'a' } };
const later = {
  same: {},
  wider: { scopes: ['WORK', 'PAY', 'MORE'], claims: { team: 'a', signedInAt: 2 } },
  withoutScope: { scopes: ['WORK'] },
  otherTeam: { claims: { team: 'b' } },
  unlimited: { limits: {} },
  moreIds: { limits: { desk: ['1', '2', '3'] } },
  fewerIds: { limits: { desk: ['1'] } },
};
let caller = { ...first, limits: { desk: ['1', '2'] } };
const started = caller;
const report = (_, context) => (context.requireScope('PAY'), 'wages');
const tools = createToolServer({ catalog, handlers: { report: async () => ({ default: report }) } }, { authenticate: () => caller });
const { headers } = await tools.fetch(new Request('http://app.example/v1/actions/report', { method: 'POST' }));
const seen = {};
for (const [name, change] of Object.entries(later)) {
  caller = { ...started, ...change };
  const body = await (await tools.fetch(new Request('http://app.example' + headers.get('location') + '?wait=20'))).json();
  seen[name] = body.data ?? body.code;
}
console.log(JSON.stringify(seen));
await tools.close();`,
});

test('a task is hidden from a caller who has since lost a scope, a limited id or a bound claim', async () => {
  await made.must('generate');
  const { stdout, stderr } = await made.run(process.execPath, ['embedded.mjs']);
  expect(stdout, stderr).not.toBe('');
  expect(JSON.parse(stdout.trim().split('\n').at(-1))).toEqual({
    same: 'wages',
    wider: 'wages',
    unlimited: 'wages',
    moreIds: 'wages',
    withoutScope: 'not_found',
    otherTeam: 'not_found',
    fewerIds: 'not_found',
  });
});
