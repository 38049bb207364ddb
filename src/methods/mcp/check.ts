import type { MethodCheck } from '../check-context.js';
import type { McpConfig } from './config.js';

export const check: MethodCheck<McpConfig> = (_, { api, templates }) => {
  if (!api)
    templates.report([], 'There is no server to call.', 'Add "api", and give that API a "baseUrl" or a "command".');
};
