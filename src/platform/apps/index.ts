import { APP_TYPE } from '../../exports/mcp/apps.js';
import type { Extension } from '../../server/extension.js';

/** Says that tools have apps. Their pages are resources, which that extension serves. */
export const extension: Extension = {
  name: 'apps',
  isOn: ({ tools }) => tools.some(({ ui }) => ui),
  start: () => ({
    mcp: { capabilities: () => ({ extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [APP_TYPE] } } }) },
  }),
};
