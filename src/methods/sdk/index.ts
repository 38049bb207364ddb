import type { Method } from '../method.js';
import { definitions, format, type SdkConfig, settingsFormat } from './config.js';

declare module '../../catalog/config.js' {
  interface MethodConfigs {
    sdk: SdkConfig;
  }
  interface MethodSettings {
    sdk: { packages: { name: string; shared?: boolean }[] };
  }
}

export const sdk: Method<'sdk'> = {
  order: 7,
  format,
  definitions,
  settings: {
    format: settingsFormat,
    compile: (written) => ({
      packages: (written as { packages: (string | { name: string })[] }).packages.map((it) =>
        typeof it === 'string' ? { name: it } : it,
      ),
    }),
    grants: [
      {
        code: 'package-allowed',
        words: 'a package that tools may call',
        items: ({ packages }) => packages.map(({ name }) => name),
      },
      {
        code: 'shared-set',
        words: 'shared with every organization',
        items: ({ packages }) => packages.flatMap(({ name, shared }) => (shared ? name : [])),
      },
    ],
  },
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
