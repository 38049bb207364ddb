import { existsSync } from 'node:fs';
import { SetupError } from '../../base/setup-error.js';
import * as backups from '../../store/backup.js';
import { locateStore } from '../../store/location.js';
import type { Deployment } from '../deployment.js';
import type { ExitCode } from '../exit-code.js';

export async function backup({ file }: { file: string }, { stateDir }: Deployment): Promise<ExitCode> {
  await backups.backUp(locateStore(stateDir), file).catch(explain('No backup was made'));
  const secret = backups.secretBeside(file);
  const needed = existsSync(secret) ? secret : 'TOOLC_SECRET, if you set one';
  console.error(`Wrote ${file}. What is encrypted in it needs ${needed}.`);
  return 0;
}

export async function restore({ file }: { file: string }, { stateDir }: Deployment): Promise<ExitCode> {
  const location = locateStore(stateDir);
  await backups.restore(file, location).catch(explain('Nothing was restored'));
  const secret = backups.secretBeside(file);
  const step = 'url' in location && existsSync(secret) ? ` Set TOOLC_SECRET to the text in ${secret}.` : '';
  console.error(`Restored ${file}.${step}`);
  return 0;
}

const explain =
  (outcome: string) =>
  (error: NodeJS.ErrnoException): never => {
    throw error instanceof SetupError ? error : new SetupError(`${outcome}: ${error.message || error.code}`);
  };
