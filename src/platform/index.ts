// The one list of extensions. `toolc build` writes its own, without those that are off.
import type { Extension } from '../server/extension.js';
import { extension as apps } from './apps/index.js';
import { extension as completion } from './completion/index.js';
import { extension as connect } from './connect/index.js';
import { extension as webConsole } from './console/index.js';
import { extension as oauth } from './oauth/index.js';
import { extension as people } from './people/index.js';
import { extension as prompts } from './prompts/index.js';
import { extension as resources } from './resources/index.js';
import { extension as tasks } from './tasks/index.js';
import { extension as toolsApi } from './tools-api/index.js';

export const EXTENSIONS: readonly Extension[] = [
  toolsApi,
  people,
  oauth,
  connect,
  webConsole,
  apps,
  resources,
  prompts,
  completion,
  tasks,
];
