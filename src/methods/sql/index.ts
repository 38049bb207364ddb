import type { Method } from '../method.js';
import { format, type SqlConfig } from './config.js';

declare module '../../catalog/config.js' {
  interface MethodConfigs {
    sql: SqlConfig;
  }
}

export const sql: Method<'sql'> = {
  order: 9,
  format,
  settings: null,
  check: () => import('./check.js'),
  run: () => import('./run.js'),
  importKind: 'sql',
  isProjectOnly: true,
  relaysReply: true,
  runsInWorker: false,
  destination: { key: 'database', names: 'database' },
  parameters: {},
  mappings: [],
  schemas: [],
};
