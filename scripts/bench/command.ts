import type { ScratchProject } from '../scratch-project.js';
import { CannotMeasure, requirePrograms } from './programs.js';

/** The wall time and peak resident memory of `node ...args` in a project. The command has to succeed. */
export async function timeNode(project: ScratchProject, ...args: string[]): Promise<{ ms: number; peakMb: number }> {
  requirePrograms('time');
  const began = performance.now();
  const { code, stdout, stderr } = await project.run('time', ['--format', '%M', process.execPath, ...args]);
  const ms = performance.now() - began;
  if (code !== 0) throw new CannotMeasure(`node ${args.join(' ')} exited with ${code}\n${stdout}${stderr}`);
  return { ms, peakMb: Number(stderr.trimEnd().split('\n').at(-1)) / 1024 };
}
