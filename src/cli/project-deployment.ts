import { findProjectRoot, stateDirOf } from '../catalog/project-root.js';
import type { Deployment } from './deployment.js';

/** Outside a project there is no default store, and the environment must name one. */
export function projectDeployment(): Deployment {
  const root = findProjectRoot(process.cwd());
  return {
    program: 'toolc',
    stateDir: root && stateDirOf(root),
    settings: async () => (await import('./project.js')).projectSettings(),
  };
}
