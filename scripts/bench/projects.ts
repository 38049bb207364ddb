import { type FileTree, ScratchProject } from '../scratch-project.js';

/** Lends `use` one project for each tree of files, and removes them and their servers afterwards. */
export async function withProjects<Name extends string, Result>(
  trees: Record<Name, FileTree>,
  use: (projects: Record<Name, ScratchProject>) => Promise<Result>,
): Promise<Result> {
  const projects = Object.entries<FileTree>(trees).map(([name, files]) => [name, new ScratchProject(files)] as const);
  try {
    return await use(Object.fromEntries(projects) as Record<Name, ScratchProject>);
  } finally {
    await Promise.all(projects.map(([, project]) => project.remove()));
  }
}
