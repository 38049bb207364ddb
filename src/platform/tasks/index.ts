import { lazy } from '../../base/lazy.js';
import { TASK_ROUTES } from '../../exports/routes.js';
import type { Extension } from '../../server/extension.js';
import type { Capabilities, McpMethod } from '../../server/mcp/feature.js';
import { TASKS } from '../../server/mcp/tasks.js';
import type { CallerRoute } from '../../server/routes/route.js';

/** How clients follow, answer and cancel the calls that have become tasks. */
export const extension: Extension = {
  name: 'tasks',
  isOn: (catalog) => catalog.tools.some((tool) => tool.task),
  start(context) {
    const rest = lazy(() => import('./rest.js'));
    const mcp = lazy(async () => new (await import('./mcp.js')).McpTasks(context));
    const route = (name: keyof typeof TASK_ROUTES): CallerRoute => ({
      ...TASK_ROUTES[name],
      name: 'tasks',
      answer: async (exchange, caller, { id = '' }) => (await rest())[name]({ exchange, caller, id }, context),
    });
    const method =
      (name: 'get' | 'update' | 'cancel'): McpMethod =>
      (request) =>
        request.era === 'modern' ? mcp().then((it) => it.answer(name, request)) : undefined;
    return {
      routes: [route('get'), route('cancel')],
      mcp: {
        capabilities: (era): Capabilities => (era === 'modern' ? { extensions: { [TASKS]: {} } } : {}),
        methods: { 'tasks/get': method('get'), 'tasks/update': method('update'), 'tasks/cancel': method('cancel') },
        watch: async (filter, request) =>
          filter.taskIds === undefined ? undefined : (await mcp()).watch(filter.taskIds, request),
      },
    };
  },
};
