import type { ScratchProject } from '../scratch-project.js';
import { CannotMeasure, requirePrograms } from './programs.js';

interface Timing {
  ms: number;
  peakMb: number;
}

/** The wall time and peak resident memory of `node ...args` in a project. The command has to succeed. */
export const timeNode = (project: ScratchProject, ...args: string[]): Promise<Timing> =>
  timeCommand(project, process.execPath, ...args);

/** The same for any program. */
export async function timeCommand(project: ScratchProject, ...command: string[]): Promise<Timing> {
  requirePrograms('time');
  const began = performance.now();
  const { code, stdout, stderr } = await project.run('time', ['--format', '%M', ...command]);
  const ms = performance.now() - began;
  if (code !== 0) throw new CannotMeasure(`${command.join(' ')} exited with ${code}\n${stdout}${stderr}`);
  return { ms, peakMb: Number(stderr.trimEnd().split('\n').at(-1)) / 1024 };
}
