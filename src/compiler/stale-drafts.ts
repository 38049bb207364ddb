import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { PROJECT_FILE } from '../catalog/model.js';

/** Removes the drafts that `writeAll` left when its process was killed. Those of a process that still runs stay. */
export function removeStaleDrafts(root: string): void {
  const patterns = [`${PROJECT_FILE}.*.tmp`, '{tools,generated}/**/*.tmp'];
  for (const file of globSync(patterns, { cwd: root, dot: true, ignore: '**/node_modules/**' })) {
    const pid = /\.[a-z]+\.(\d+)\.tmp$/i.exec(file)?.[1];
    if (pid !== undefined && !isRunning(Number(pid))) rmSync(join(root, file), { force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks.
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
