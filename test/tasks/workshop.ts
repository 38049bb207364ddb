import { beforeAll } from 'vitest';
import { eventually } from '../store/support/deployment.js';
import { sharedProject, tool } from '../support/project.js';

/** Notes its run, and then does as its arguments say. `hold` waits until the test allows its `id`. */
const JOB = `import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ToolError } from 'toolc/runtime';

const schema = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };

export default async function job({ id, hold, isDeaf, refuse, size, ask, call, tidyMs }, context) {
  const note = (line) => appendFileSync(process.env.RUNS, line + '\\n');
  note(id);
  context.signal.addEventListener('abort', () => note('aborted ' + id));
  context.progress(1, 2);
  const answers = await Promise.all((ask ?? []).map((key) => context.ask({ key, message: key, schema }))).finally(
    () => tidyMs && sleep(tidyMs),
  );
  while (hold && !existsSync(process.env.RUNS + '.' + id))
    await sleep(20, undefined, { signal: isDeaf ? undefined : context.signal });
  if (refuse) throw new ToolError('No.');
  if (call) return context.call(call, { id: id + ' inner' });
  return { id, ...(ask && { answers: answers.map((it) => it.content.n) }), ...(size && { text: 'a b '.repeat(size / 4) }) };
}
`;

const flag = { type: 'boolean' };
const text = { type: 'string' };
const properties = { id: text, hold: flag, isDeaf: flag, refuse: flag, size: { type: 'integer' }, call: text };
const asking = { ask: { type: 'array', items: text }, tidyMs: { type: 'integer' } };
const input = { type: 'object', required: ['id'], properties: { ...properties, ...asking } };

const job = (name, definition) => ({
  ...tool(name, { input, scopes: ['WORK'], class: 'write', task: true, ...definition }),
  [`tools/${name}.ts`]: "export { default } from '../job.js';\n",
});

export function builtWorkshop() {
  const made = sharedProject({
    'toolc.yaml': { version: 1, name: 'workshop', scopes: { WORK: 'Work' }, roles: { worker: ['WORK'] } },
    'job.js': JOB,
    ...job('build', { timeout: '24h' }),
    ...job('survey', { class: 'read' }),
    ...job('polish', { task: 'deferred' }),
    ...job('fit', { task: undefined }),
    ...job('rush', { timeout: '200ms' }),
    ...job('demolish', { confirm: true }),
    ...job('ship', { class: 'send' }),
  });
  beforeAll(async () => {
    await made.must('generate');
    await made.must('build');
  });
  return made;
}

const TASKS = { extensions: { 'io.modelcontextprotocol/tasks': {} }, elicitation: {} };

/** A REST client, with the task routes and MCP. */
export function withTasks(api) {
  const task = async (id) => (await api.get(`/v1/tasks/${id}`)).body;
  return {
    ...api,
    task,
    start: async (...call) => (await api.call(...call)).body.task.id,
    cancel: async (id) => (await api.send('POST', `/v1/tasks/${id}/cancel`)).body,
    async ended(id) {
      await eventually(async () => (await task(id)).task.status).not.toBe('working');
      return task(id);
    },
    async mcp(method, params, capabilities = TASKS) {
      const _meta = {
        'io.modelcontextprotocol/protocolVersion': '2026-07-28',
        'io.modelcontextprotocol/clientInfo': { name: 'test', version: '1' },
        'io.modelcontextprotocol/clientCapabilities': capabilities,
      };
      const headers = {
        'mcp-protocol-version': '2026-07-28',
        'mcp-method': method,
        'mcp-name': params.name ?? params.taskId,
      };
      const message = { jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } };
      const { result, error } = (await api.send('POST', '/v1/mcp', message, headers)).body;
      return result ?? error;
    },
  };
}
