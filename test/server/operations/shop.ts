import { expect } from 'vitest';
import { tool } from '../../support/project.js';

const input = { properties: { value: {} } };

/** Runs until the file that it is given exists, so that a test and not a clock decides when it ends. */
const HOLD = `import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
export default async ({ value }, { log }) => {
  log.info('holding');
  while (!existsSync(value)) await setTimeout(10);
  return 'done';
};`;

export const shop = (settings = {}) => ({
  'toolc.yaml': { version: 1, name: 'shop', scopes: { WRITE: 'w' }, ...settings },
  ...tool('look', { input }, '() => "seen"'),
  ...tool('save', { class: 'write', scopes: ['WRITE'], input }, '() => "saved"'),
  ...tool('mail', { class: 'send', scopes: ['WRITE'] }, '() => "sent"'),
  ...tool('hold', { class: 'write', input }),
  'tools/hold.ts': HOLD,
});

export const eventually = (read) => expect.poll(read, { timeout: 30_000 });

export const toolCall = (name, args = {}, _meta = undefined) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name, arguments: args, _meta },
});

export const auditOf = async (made, ...filters) => JSON.parse(await made.must('audit', '--format', 'json', ...filters));

/** The whole lines of a server's log. It throws if one is not JSON. */
export const entriesOf = (server) =>
  server
    .log()
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** The two ways in which toolc is the whole process. */
export const WAYS = [
  ['serve', (made, env = {}) => made.serve([], env)],
  ['a build', (made, env = {}) => made.must('build').then(() => made.serveBuilt(env))],
];
