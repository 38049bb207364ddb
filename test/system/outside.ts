import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { CHECKOUT, ScratchProject } from '../../scripts/scratch-project.js';

/** Spares npm the questions to its registry whose answers it has, or that no test reads. */
const QUICK_NPM = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };

/** An empty folder that can reach nothing in the checkout. */
export class Outside extends ScratchProject {
  constructor(env = {}) {
    super();
    this.delete('node_modules', 'package.json');
    // `npm run` puts the checkout's programs on the PATH, where they would stand in for those that a project lacks.
    const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
    Object.assign(
      this.env,
      { PATH: folders.join(delimiter), NODE_PATH: undefined, NODE_ENV: undefined },
      QUICK_NPM,
      env,
    );
  }

  delete(...paths) {
    for (const path of paths) rmSync(this.path(path), { recursive: true });
  }

  /** Runs a program that has to succeed, and gives what it printed, without the colours that some add under CI. */
  async exec(command, ...args) {
    const { code, stdout, stderr } = await this.run(command, args);
    if (code !== 0) throw new Error(`${command} ${args.join(' ')} exited with ${code}\n${stdout}${stderr}`);
    return stripVTControlCharacters(stdout).trim();
  }

  /** With `--no`, a toolc that is not installed is an error, and is not looked for in the registry. */
  toolc(...args) {
    return this.run('npx', ['--no', '--', 'toolc', ...args]);
  }

  /** Not through npx, whose child would outlive it. */
  serve() {
    return this.start(this.path('node_modules/.bin/toolc'), ['serve', '--port', '0']);
  }
}

/** Commits the working tree's tracked files to a new repository in `folder`, and gives its URL for npm. */
export async function commitWorkingTree(folder) {
  const tracked = execFileSync('git', ['ls-files', '-z'], { cwd: CHECKOUT, encoding: 'utf8' }).split('\0');
  for (const path of tracked.filter((path) => path && existsSync(join(CHECKOUT, path)))) {
    cpSync(join(CHECKOUT, path), folder.path(path));
  }
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  await folder.exec('git', 'init');
  await folder.exec('git', 'add', '.');
  await folder.exec('git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-m', 'The working tree');
  return `git+${pathToFileURL(folder.dir)}`;
}

/** Packs a copy of the checkout, since `prepare` rewrites dist/, which other tests run. Gives the tarball's path. */
export async function pack(copy) {
  copy.link('.', join(CHECKOUT, 'node_modules'));
  return copy.path((await copy.exec('npm', 'pack')).split('\n').at(-1));
}

/**
 * An environment in which better-sqlite3's installer takes the checkout's addon as its prebuilt one, where it might
 * otherwise compile for over a minute. Every install script still runs, and another version is installed as usual.
 */
export async function offerAddon(folder) {
  const installed = join(CHECKOUT, 'node_modules/better-sqlite3');
  const addon = 'build/Release/better_sqlite3.node';
  if (!existsSync(join(installed, addon))) return {};
  const { version } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  const archive = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await folder.exec('tar', '-czf', archive, '-C', installed, addon);
  return { npm_config_better_sqlite3_local_prebuilds: folder.dir };
}
