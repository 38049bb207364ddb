import type { Method } from '../method.js';
import { format, type McpConfig } from './config.js';

declare module '../../catalog/config.js' {
  interface MethodConfigs {
    mcp: McpConfig;
  }
}

export const mcp: Method<'mcp'> = {
  format,
  settings: null,
  check: () => import('./check.js'),
  run: () => import('./run.js'),
  importKind: 'mcp',
  isProjectOnly: true,
  relaysReply: true,
  runsInWorker: false,
  destination: null,
  parameters: {},
  mappings: [],
  schemas: [],
};
