import type { Method } from '../method.js';
import { format, type GrpcConfig } from './config.js';

declare module '../../catalog/config.js' {
  interface MethodConfigs {
    grpc: GrpcConfig;
  }
}

export const grpc: Method<'grpc'> = {
  order: 5,
  format,
  settings: null,
  check: () => import('./check.js'),
  run: () => import('./run.js'),
  importKind: 'proto',
  relaysReply: true,
  runsInWorker: false,
  destination: { key: 'endpoint' },
  parameters: {},
  mappings: ['requestMapping'],
  schemas: [],
};
