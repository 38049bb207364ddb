import { expect } from 'vitest';
import { client } from '../support/http.js';

export const ALL_SCOPES = 'TOOLS_READ,TOOLS_WRITE,TOOLS_EXECUTE';
export const UNUSED_ID = '00000000-0000-4000-8000-000000000000';

let count = 0;
const unique = (stem) => `${stem}_${++count}`;

/** A tool's definition, under a name that no other test has. */
export const definition = (fields) => ({
  name: unique('tool'),
  description: 'A tool of a tenant.',
  parameters: { type: 'object', properties: {} },
  ...fields,
});
export const custom = (code = 'return { ok: true };', more = {}) =>
  definition({ executionMethod: 'custom', code, ...more });
export const using = (method, config, more = {}) =>
  definition({ executionMethod: method, [`${method}Config`]: config, ...more });
export const getting = (path, more = {}) => using('http', { method: 'GET', path }, more);
export const taking = (properties, required = undefined) => ({ parameters: { type: 'object', properties, required } });
export const bearer = (token) => ({ type: 'bearer', config: { token } });
export const hostsOf = (...servers) => servers.map(({ url }) => new URL(url).host);

/** The `data` of an answer that has to be a success. */
export function dataOf({ status, text, body }, expected = 200) {
  expect([status, body.success], text).toEqual([expected, true]);
  return body.data;
}

const ERRORS = { 400: 'BAD_REQUEST', 401: 'UNAUTHORIZED', 403: 'FORBIDDEN', 404: 'NOT_FOUND', 409: 'CONFLICT' };

export function expectError({ status, body }, statusCode, words = '') {
  const error = { success: false, statusCode, error: ERRORS[statusCode], message: expect.stringContaining(words) };
  expect({ status, body }).toEqual({ status: statusCode, body: error });
}

export function expectFailedRun({ status, body }, expected, words = '') {
  const failure = {
    success: false,
    status: 'error',
    error: expect.stringContaining(words),
    duration: expect.any(Number),
  };
  expect({ status, body }).toMatchObject({ status: expected, body: failure });
}

/** A client of the Tools API for one organization. */
export function tenant(url, key, org) {
  const api = client(url, key);
  const tools = `/organizations/${org}/tools`;
  const add = async (path, body) => dataOf(await api.send('POST', path, body), 201);
  const execute = ({ id }, parameters = {}, headers = {}) =>
    api.send('POST', `${tools}/${id}/execute`, { parameters }, headers);
  return {
    ...api,
    tools,
    execute,
    post: (body) => api.send('POST', tools, body),
    create: (body) => add(tools, body),
    connect: (fields) => add('/apis', { name: unique('api'), type: 'openapi', ...fields }),
    provide: (fields) => add('/llm-providers', { name: unique('provider'), model: 'small', ...fields }),
    list: async (query = '') => dataOf(await api.get(tools + query)),
    read: async ({ id }) => dataOf(await api.get(`/tools/${id}`)),
    patch: ({ id }, changes) => api.send('PATCH', `/tools/${id}`, changes),
    remove: ({ id }) => api.send('DELETE', `/tools/${id}`),
    importInto: ({ id }, body) => api.send('POST', `/apis/${id}/import-schema`, body),
    result: async (tool, parameters = {}) => dataOf(await execute(tool, parameters)).result,
    mcp: async (method, params = {}) =>
      (await api.send('POST', '/v1/mcp', { jsonrpc: '2.0', id: 1, method, params })).body,
  };
}

/** Serves a project. `join` gives a client with a new key of an organization. */
export async function hosting(made) {
  const server = await made.serve();
  async function join(org, scopes = ALL_SCOPES, ...options) {
    const rate = options.includes('--rate') ? [] : ['--rate', '999999'];
    return tenant(server.url, await made.key('--org', org, '--scopes', scopes, ...rate, ...options), org);
  }
  return { server, join };
}
