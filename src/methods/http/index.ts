import type { Method } from '../method.js';
import { format, type HttpConfig } from './config.js';

declare module '../../catalog/config.js' {
  interface MethodConfigs {
    http: HttpConfig;
  }
}

export const http: Method<'http'> = {
  order: 1,
  format,
  settings: null,
  check: () => import('./check.js'),
  run: () => import('./run.js'),
  importKind: 'openapi',
  relaysReply: true,
  runsInWorker: false,
  destination: { key: 'path' },
  parameters: { header: 'headers', query: 'queryParams', cookie: 'cookies' },
  mappings: ['bodyTemplate'],
  schemas: [],
};
