import type { Method } from '../method.js';
import { format } from './config.js';

declare module '../../catalog/config.js' {
  interface MethodConfigs {
    code: string;
  }
}

export const code: Method<'code'> = {
  order: 2,
  format,
  settings: null,
  check: () => import('./check.js'),
  run: () => import('./run.js'),
  importKind: null,
  relaysReply: false,
  runsInWorker: true,
  destination: null,
  parameters: {},
  mappings: [],
  schemas: [],
};
