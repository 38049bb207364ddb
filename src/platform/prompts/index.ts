import { lazy } from '../../base/lazy.js';
import type { Extension } from '../../server/extension.js';

/** MCP's prompts: the definitions under `prompts/`. */
export const extension: Extension = {
  name: 'prompts',
  isOn: (catalog) => catalog.prompts !== undefined,
  start({ catalog }) {
    const load = lazy(async () => new (await import('./prompts.js')).Prompts(catalog));
    return {
      mcp: {
        capabilities: () => ({ prompts: {} }),
        methods: {
          'prompts/list': async (request) => (await load()).list(request),
          'prompts/get': async (request) => (await load()).get(request),
        },
      },
    };
  },
};
