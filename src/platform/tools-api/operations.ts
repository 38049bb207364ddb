import type { Failure } from '../../base/failures.js';

/** Each route of the Tools API, with the operation that each of its methods stands for. */
export const OPERATIONS = {
  '/organizations/{orgId}/tools': { GET: 'listTools', POST: 'createTool' },
  '/organizations/{orgId}/tools/{id}/execute': { POST: 'executeTool' },
  '/tools/{id}': { GET: 'getTool', PATCH: 'updateTool', DELETE: 'deleteTool' },
  '/apis': { GET: 'listApis', POST: 'createApi' },
  '/apis/{id}': { GET: 'getApi', PATCH: 'updateApi', DELETE: 'deleteApi' },
  '/apis/{id}/import-schema': { POST: 'importSchema' },
  '/llm-providers': { GET: 'listProviders', POST: 'createProvider' },
  '/llm-providers/{id}': { GET: 'getProvider', PATCH: 'updateProvider', DELETE: 'deleteProvider' },
} as const;

type ValueOf<T> = T extends object ? T[keyof T] : never;
export type OperationName = ValueOf<ValueOf<typeof OPERATIONS>>;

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

/** The scope that an operation needs. Executing a tool needs the tool's own. */
export function scopesFor(operation: OperationName): string[] {
  if (operation === 'executeTool') return [];
  return /^(list|get)/.test(operation) ? ['TOOLS_READ'] : ['TOOLS_WRITE'];
}

export function statusOf(operation: OperationName): number {
  return operation.startsWith('create') ? 201 : 200;
}
