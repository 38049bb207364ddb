import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { ClientError, createClient } from '../../../src/client/index.js';
import { CLI, type ScratchProject } from '../../scratch-project.js';
import { ERAS, mcpRequest } from '../mcp.js';
import { CannotMeasure } from '../programs.js';

export type Mode = 'all' | 'search' | 'code';
type Params = Record<string, unknown>;

/** One way to reach a server. Each method gives the last answer as text, even if that is a refusal. */
export interface Interface {
  /** Waits for a task, and accepts every question. */
  call(name: string, args: Params, mode?: Mode): Promise<string>;
  list(mode: Mode): Promise<string>;
}

export interface McpInterface extends Interface {
  request(method: string, params?: Params): Promise<string>;
}

const headersOf = (key: string) => ({ authorization: `Bearer ${key}`, 'content-type': 'application/json' });

export function rest(url: string, key: string): Interface {
  const headers = headersOf(key);
  const get = async (path: string) => (await fetch(url + path, { headers })).text();
  return {
    async call(name, args, mode = 'all') {
      const init = {
        method: 'POST',
        headers: { ...headers, 'idempotency-key': randomUUID() },
        body: JSON.stringify(args),
      };
      const response = await fetch(`${url}/v1/ai/tools/${name}/call?mode=${mode}`, init);
      const text = await response.text();
      return response.status === 202 ? get(`/v1/tasks/${JSON.parse(text).task.id}?wait=30`) : text;
    },
    list: (mode) => get(`/v1/ai/tools?mode=${mode}`),
  };
}

export function client(baseUrl: string, apiKey: string): Interface {
  const toolc = createClient({ baseUrl, apiKey });
  return {
    async call(name, args, mode = 'all') {
      try {
        return (await toolc.call(name, args, { mode })).result_text;
      } catch (error) {
        if (error instanceof ClientError) return error.message;
        throw error;
      }
    },
    list: async (mode) => JSON.stringify(await toolc.listTools({ mode })),
  };
}

const CAPABILITIES = {
  elicitation: { form: {} },
  extensions: {
    'io.modelcontextprotocol/tasks': {},
    'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] },
  },
};
const _meta = { 'io.modelcontextprotocol/clientCapabilities': CAPABILITIES };

function mcp(send: (request: ReturnType<typeof mcpRequest>, mode: Mode) => Promise<string>, key: string): McpInterface {
  const request = (method: string, params: Params = {}, mode: Mode = 'all') => {
    const named = params.uri ?? params.taskId;
    const headers = { ...headersOf(key), ...(named !== undefined && { 'mcp-name': String(named) }) };
    return send(mcpRequest(ERAS.modern, headers, method, { ...params, _meta }, randomUUID()), mode);
  };
  return {
    request,
    async call(name, args, mode) {
      const params = { name, arguments: args };
      for (let text = await request('tools/call', params, mode); ; ) {
        const { status, taskId, inputRequests, requestState } = JSON.parse(text).result ?? {};
        if (status === 'working') text = await request('tasks/get', { taskId }, mode);
        else if (inputRequests) {
          const inputResponses = Object.fromEntries(
            Object.keys(inputRequests).map((id) => [id, { action: 'accept', content: {} }]),
          );
          text = await request('tools/call', { ...params, requestState, inputResponses }, mode);
        } else return text;
      }
    },
    list: (mode) => request('tools/list', {}, mode),
  };
}

export function mcpOverHttp(url: string, key: string): McpInterface {
  return mcp(
    async ({ path, ...init }, mode) => (await fetch(`${url}${path}?mode=${mode}`, { method: 'POST', ...init })).text(),
    key,
  );
}

/** Starts a process for each mode when it is first used. `signal` ends them. */
export function mcpOverStdio(project: ScratchProject, key: string, signal: AbortSignal): McpInterface {
  const start = (mode: Mode) => {
    const env = { ...process.env, ...project.env, TOOLC_API_KEY: key };
    const child = spawn(process.execPath, [CLI, 'serve', '--stdio', '--mode', mode], { cwd: project.dir, env });
    signal.addEventListener('abort', () => child.kill('SIGKILL'));
    let log = '';
    child.stderr.on('data', (chunk) => {
      log += chunk;
    });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return async (body?: string): Promise<string> => {
      child.stdin.write(`${body}\n`);
      const { done, value } = await lines.next();
      if (done) throw new CannotMeasure(`serve --stdio ended\n${log}`);
      return value;
    };
  };
  const started: Partial<Record<Mode, ReturnType<typeof start>>> = {};
  return mcp(({ body }, mode) => {
    started[mode] ??= start(mode);
    return started[mode](body);
  }, key);
}
