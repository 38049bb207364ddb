import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A path in the peers' folder, whose packages are installed first if they are not there. */
export function ofPeers(path: string): string {
  const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));
  if (!existsSync(here('node_modules')))
    execFileSync('npm', ['install', '--no-package-lock', '--no-audit', '--loglevel=error'], {
      cwd: here('.'),
      stdio: ['ignore', 2, 2],
    });
  return here(path);
}

export const githubDocument = (): string => ofPeers('node_modules/@octokit/openapi/generated/api.github.com.json');
