import { tool } from '../support/project.js';

const input = { type: 'object', properties: { text: { type: 'string' }, ms: { type: 'integer' } } };
const write = { class: 'write', scopes: ['WRITE'], input };
/** Notes each run in a file, which outlives the server. */
const RECORD = `async ({ text, ms = 0 }) => {
  (await import('node:fs')).appendFileSync('made.txt', text + '\\n');
  await new Promise((resolve) => setTimeout(resolve, ms));
  return { text };
}`;

/** Tools for scripts to call. */
export const TOOLS = {
  'made.txt': '',
  ...tool(
    'echo',
    { input },
    'async (input) => input.ms ? new Promise((resolve) => setTimeout(resolve, input.ms, input)) : input',
  ),
  ...tool('draw', {}, '() => ({ id: crypto.randomUUID() })'),
  ...tool('large', {}, "() => ({ text: 'x'.repeat(5e6) })"),
  ...tool('boxed', { input, code: 'return parameters;' }),
  ...tool('note', write, RECORD),
  ...tool('pay', { ...write, idempotency: 'required' }, RECORD),
  ...tool('wipe', { ...write, confirm: true }, RECORD),
  ...tool('crash', write, "() => { throw new Error('Lost'); }"),
  ...tool('reject', write, "() => { throw new ToolError('Out of stock'); }"),
};

export const run = (api, code, idempotency_key = undefined) =>
  api.send('POST', '/v1/ai/tools/run_code/call?mode=code', { code, idempotency_key });

/** The texts of the writes that were made and start with `prefix`. */
export const madeIn = (project, prefix) =>
  project
    .read('made.txt')
    .split('\n')
    .filter((it) => it.startsWith(prefix));
