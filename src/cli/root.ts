import { SetupError } from '../base/setup-error.js';
import { PROJECT_FILE } from '../catalog/model.js';
import { findProjectRoot } from '../catalog/project-root.js';

export function projectRoot(): string {
  const root = findProjectRoot(process.cwd());
  if (root) return root;
  throw new SetupError(`There is no ${PROJECT_FILE} in this folder or above it. Run "toolc init" to start a project.`);
}
