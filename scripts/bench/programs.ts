import { spawnSync } from 'node:child_process';

/** The machine lacks something, or a run went wrong, so a figure would mean nothing. */
export class CannotMeasure extends Error {}

const DEBIAN_PACKAGES = { wrk: 'wrk', taskset: 'util-linux', time: 'time' };

export function requirePrograms(...programs: (keyof typeof DEBIAN_PACKAGES)[]): void {
  for (const program of programs) {
    if (!spawnSync(program, ['--version']).error) continue;
    const install = `apt-get install ${DEBIAN_PACKAGES[program]}`;
    throw new CannotMeasure(`This suite needs ${program}, which is not on the PATH. On Debian: ${install}`);
  }
}
