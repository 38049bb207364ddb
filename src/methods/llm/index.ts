import type { Method } from '../method.js';
import { format, type LlmConfig } from './config.js';

declare module '../../catalog/config.js' {
  interface MethodConfigs {
    llm: LlmConfig;
  }
}

export const llm: Method<'llm'> = {
  order: 6,
  format,
  settings: null,
  check: () => import('./check.js'),
  run: () => import('./run.js'),
  importKind: null,
  relaysReply: false,
  runsInWorker: false,
  destination: { key: 'providerId', names: 'provider' },
  parameters: {},
  mappings: [],
  schemas: ['outputSchema'],
};
