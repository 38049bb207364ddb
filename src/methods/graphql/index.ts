import type { Method } from '../method.js';
import { format, type GraphqlConfig } from './config.js';

declare module '../../catalog/config.js' {
  interface MethodConfigs {
    graphql: GraphqlConfig;
  }
}

export const graphql: Method<'graphql'> = {
  order: 3,
  format,
  settings: null,
  check: () => import('./check.js'),
  run: () => import('./run.js'),
  importKind: 'graphql',
  relaysReply: true,
  runsInWorker: false,
  destination: { key: 'endpoint' },
  parameters: { header: 'headers' },
  mappings: ['variables'],
  schemas: [],
};
