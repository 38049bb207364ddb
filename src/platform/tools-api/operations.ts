import type { Failure } from '../../base/failures.js';

const READ = ['TOOLS_READ'];
const WRITE = ['TOOLS_WRITE'];

/** The routes of the Tools API, each with the scopes that it needs and the status of its success. */
export const OPERATIONS = [
  { id: 'listTools', method: 'GET', path: '/organizations/{orgId}/tools', scopes: READ, status: 200 },
  { id: 'createTool', method: 'POST', path: '/organizations/{orgId}/tools', scopes: WRITE, status: 201 },
  // It needs the tool's own scopes.
  { id: 'executeTool', method: 'POST', path: '/organizations/{orgId}/tools/{id}/execute', scopes: [], status: 200 },
  { id: 'getTool', method: 'GET', path: '/tools/{id}', scopes: READ, status: 200 },
  { id: 'updateTool', method: 'PATCH', path: '/tools/{id}', scopes: WRITE, status: 200 },
  { id: 'deleteTool', method: 'DELETE', path: '/tools/{id}', scopes: WRITE, status: 200 },
  { id: 'listApis', method: 'GET', path: '/apis', scopes: READ, status: 200 },
  { id: 'createApi', method: 'POST', path: '/apis', scopes: WRITE, status: 201 },
  { id: 'getApi', method: 'GET', path: '/apis/{id}', scopes: READ, status: 200 },
  { id: 'updateApi', method: 'PATCH', path: '/apis/{id}', scopes: WRITE, status: 200 },
  { id: 'deleteApi', method: 'DELETE', path: '/apis/{id}', scopes: WRITE, status: 200 },
  { id: 'importSchema', method: 'POST', path: '/apis/{id}/import-schema', scopes: WRITE, status: 200 },
  { id: 'listProviders', method: 'GET', path: '/llm-providers', scopes: READ, status: 200 },
  { id: 'createProvider', method: 'POST', path: '/llm-providers', scopes: WRITE, status: 201 },
  { id: 'getProvider', method: 'GET', path: '/llm-providers/{id}', scopes: READ, status: 200 },
  { id: 'updateProvider', method: 'PATCH', path: '/llm-providers/{id}', scopes: WRITE, status: 200 },
  { id: 'deleteProvider', method: 'DELETE', path: '/llm-providers/{id}', scopes: WRITE, status: 200 },
] as const;

export type Operation = (typeof OPERATIONS)[number];

export const ERROR_NAMES: Record<number, string> = {
  400: 'BAD_REQUEST',
  401: 'UNAUTHORIZED',
  403: 'FORBIDDEN',
  404: 'NOT_FOUND',
  409: 'CONFLICT',
  429: 'RATE_LIMITED',
  500: 'INTERNAL_ERROR',
};

export function errorOf({ status, message }: Failure): object {
  return {
    success: false,
    message,
    error: ERROR_NAMES[status] ?? ERROR_NAMES[status < 500 ? 400 : 500],
    statusCode: status,
  };
}
