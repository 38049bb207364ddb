import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { manifestOf } from '../compiler/package-json.js';

export interface PackageManager {
  name: string;
  lockFile: string;
  /** What an install reads, as patterns. */
  installFiles: string;
  /** Puts it on a machine that has only Node. */
  setUp?: string;
  /** Installs exactly what the lock file says. */
  install: string;
  addForDevelopment: string;
  /** Runs an installed package's program. */
  exec: string;
}

const NPM: PackageManager = {
  name: 'npm',
  lockFile: 'package-lock.json',
  installFiles: 'package*.json',
  install: 'npm ci',
  addForDevelopment: 'npm install --save-dev',
  exec: 'npx',
};

const MANAGERS: PackageManager[] = [
  {
    name: 'pnpm',
    lockFile: 'pnpm-lock.yaml',
    installFiles: 'package.json pnpm-*.yaml',
    setUp: 'npm install --global pnpm',
    install: 'pnpm install --frozen-lockfile',
    addForDevelopment: 'pnpm add --save-dev',
    exec: 'pnpm exec',
  },
  {
    name: 'yarn',
    lockFile: 'yarn.lock',
    installFiles: 'package.json yarn.lock .yarnrc*',
    setUp: 'corepack enable',
    install: 'yarn install --frozen-lockfile',
    addForDevelopment: 'yarn add --dev',
    exec: 'yarn',
  },
  NPM,
];

/** The one that installs in `dir`. In a new folder, the one that started this command. */
export function packageManagerOf(dir: string): PackageManager {
  const named = (text: unknown) => MANAGERS.find(({ name }) => name === /^\w+/.exec(String(text))?.[0]);
  return (
    named(manifestOf(dir).packageManager) ??
    MANAGERS.find(({ lockFile }) => existsSync(join(dir, lockFile))) ??
    named(existsSync(join(dir, 'pnpm-workspace.yaml')) ? 'pnpm' : process.env.npm_config_user_agent) ??
    NPM
  );
}
