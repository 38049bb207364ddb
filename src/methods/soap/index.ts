import type { Method } from '../method.js';
import { definitions, format, type SoapConfig } from './config.js';

declare module '../../catalog/config.js' {
  interface MethodConfigs {
    soap: SoapConfig;
  }
}

export const soap: Method<'soap'> = {
  order: 4,
  format,
  definitions,
  settings: null,
  check: () => import('./check.js'),
  run: () => import('./run.js'),
  importKind: 'wsdl',
  relaysReply: true,
  runsInWorker: false,
  destination: { key: 'endpoint' },
  parameters: { header: 'headers' },
  mappings: [],
  schemas: [],
};
