import { randomUUID } from 'node:crypto';
import { sharedProject, tool } from '../support/project.js';

const input = { type: 'object', properties: { gate: { type: 'string' }, text: { type: 'string', default: 'done' } } };
const output = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
const task = { task: true, scopes: ['WORK'], input };

/** It ends once the file that `gate` names is there, so that a test decides when. */
const GATED = `async ({ gate, text }, { progress, signal }) => {
  const [{ existsSync }, { setTimeout }] = await Promise.all([import('node:fs'), import('node:timers/promises')]);
  progress(1, 2);
  while (gate && !existsSync(new URL('../' + gate, import.meta.url))) await setTimeout(10, undefined, { signal });
  return { text };
}`;
const ASKS = `(_input, { ask }) => ask({ message: 'How many?', schema: {
  type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] } })`;

export const FILES = {
  'toolc.yaml': { version: 1, name: 'works', scopes: { WORK: 'Work' } },
  ...tool('work', { ...task, output, examples: [{ input: {}, output: { text: 'sample' } }] }, GATED),
  ...tool('save', { ...task, output, class: 'write' }, GATED),
  ...tool('mail', { ...task, output, class: 'send' }, GATED),
  ...tool('long', { ...task, output, timeout: '1h', trusted: true }, GATED),
  ...tool('maybe', { ...task, output, task: 'deferred' }, GATED),
  ...tool('refuses', task, "() => { throw new ToolError('Not today.'); }"),
  ...tool('breaks', task, "() => { throw new Error('a secret'); }"),
  ...tool('asks', task, ASKS),
  ...tool('quick', {}, "() => 'now'"),
};

export function taskProject() {
  const made = sharedProject(FILES);
  const gate = () => {
    const name = randomUUID();
    return { name, open: () => made.write({ [name]: '' }) };
  };
  return Object.assign(made, { gate });
}
