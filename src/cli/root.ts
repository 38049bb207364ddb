import { PROJECT_FILE } from '../catalog/model.js';
import { findProjectRoot } from '../catalog/project-root.js';
import { SetupError } from '../catalog/setup-error.js';

export function projectRoot(): string {
  const root = findProjectRoot(process.cwd());
  if (root) return root;
  throw new SetupError(`There is no ${PROJECT_FILE} in this folder or above it. Run "toolc init" to start a project.`);
}
