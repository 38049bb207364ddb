import { readFileSync } from 'node:fs';
import type { Running, ScratchProject } from '../scratch-project.js';
import { pinned } from './cores.js';

/** Prepares to serve a project through `tools.fetch` in Hono, in one of the ways of in-hono.js. */
export async function honoLauncher(project: ScratchProject, way: string): Promise<() => Promise<Running>> {
  if (!project.has('in-hono.js')) {
    await project.must('generate');
    project.write({ 'in-hono.js': readFileSync(new URL('in-hono.js', import.meta.url)) });
    for (const name of ['hono', '@hono/node-server', 'tsx']) project.link(name);
  }
  const command = pinned('server', process.execPath, '--import', 'tsx', 'in-hono.js', way);
  return () => project.start(...command, { NODE_ENV: 'production' });
}
