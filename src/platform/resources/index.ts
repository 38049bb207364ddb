import { andThen, type Eventually } from '../../base/eventually.js';
import type { Extension } from '../../server/extension.js';
import type { McpMethod } from '../../server/mcp/feature.js';
import type { Resources } from './resources.js';

/** MCP's resources: the `read` tools that have a `resource`, and the pages of apps. */
export const extension: Extension = {
  name: 'resources',
  isOn: (catalog) => catalog.tools.some((tool) => tool.resource ?? tool.ui),
  start({ catalog }) {
    let resources: Eventually<Resources> | undefined;
    const load = async () => {
      const { Resources } = await import('./resources.js');
      resources = new Resources(catalog);
      return resources;
    };
    const method =
      (name: 'list' | 'listTemplates' | 'read'): McpMethod =>
      (request) => {
        resources ??= load();
        return andThen(resources, (it) => it[name](request));
      };
    return {
      mcp: {
        capabilities: () => ({ resources: {} }),
        methods: {
          'resources/list': method('list'),
          'resources/templates/list': method('listTemplates'),
          'resources/read': method('read'),
        },
      },
    };
  },
};
