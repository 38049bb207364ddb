/**
 * The routes that every server has, by the name that the audit knows them by. The router, a framework's mounts and the
 * OpenAPI document all follow from this. An extension's routes are in its descriptor.
 */
export const ROUTES = {
  mcp: { method: 'POST', path: '/v1/mcp' },
  agent: { method: 'POST', path: '/v1/ai/tools/{tool}/call' },
  actions: { method: 'POST', path: '/v1/actions/{tool}' },
  list: { method: 'GET', path: '/v1/ai/tools' },
  me: { method: 'GET', path: '/v1/me' },
  openapi: { method: 'GET', path: '/openapi.json' },
  metrics: { method: 'GET', path: '/metrics' },
  health: { isOpen: true, path: '/healthz' },
  readiness: { isOpen: true, path: '/readyz' },
} as const;

export type RouteName = keyof typeof ROUTES;

/** Those of a project that has tasks. */
export const TASK_ROUTES = {
  get: { method: 'GET', path: '/v1/tasks/{id}' },
  cancel: { method: 'POST', path: '/v1/tasks/{id}/cancel' },
} as const;

export const MAX_TASK_WAIT_SECONDS = 30;

/** The names in a path's braces. */
export function parametersOf(path: string): string[] {
  return path.match(/(?<=\{)\w+(?=\})/g) ?? [];
}
