import { lazy } from '../../base/lazy.js';
import type { Extension } from '../../server/extension.js';

/** Suggests values for prompts' arguments and for the variables of resources. */
export const extension: Extension = {
  name: 'completion',
  isOn: ({ prompts, tools }) =>
    prompts?.some((it) => it.arguments.length > 0) || tools.some(({ resource }) => resource?.uri.includes('{')),
  start({ catalog }) {
    const load = lazy(() => import('./answer.js'));
    return {
      mcp: {
        capabilities: () => ({ completions: {} }),
        methods: { 'completion/complete': async (request) => (await load()).answer(catalog, request) },
      },
    };
  },
};
