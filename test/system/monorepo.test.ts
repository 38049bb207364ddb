import { delimiter } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { client } from '../support/http.js';
import { followDockerfile, isSetUp } from './dockerfile.js';
import { commitWorkingTree, Outside, offerAddon, pack } from './outside.js';

const PROJECT = 'apps/tools';
const GIT = 'git -c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false';

const [copy, programs] = [new Outside(), new Outside()];
let tarball;
let env;

beforeAll(async () => {
  await commitWorkingTree(copy);
  tarball = await pack(copy);
  programs.write({ 'package.json': { private: true } });
  await programs.exec('npm', 'install', 'pnpm@12', 'yarn@1');
  const registry = await programs.exec('npm', 'config', 'get', 'registry');
  const PATH = [programs.path('node_modules/.bin'), programs.env.PATH].join(delimiter);
  env = { ...(await offerAddon(programs)), PATH, YARN_REGISTRY: registry };
});

afterAll(() => Promise.all([copy.remove(), programs.remove()]));

describe.each([
  ['pnpm', { 'pnpm-workspace.yaml': 'packages: [apps/*]\n' }],
  ['npm', { 'package.json': { private: true, workspaces: ['apps/*'] }, 'package-lock.json': {} }],
  ['yarn', { 'package.json': { private: true, workspaces: ['apps/*'] }, 'yarn.lock': '' }],
])('in a monorepo of %s', (manager, files) => {
  const repository = new Outside();
  const shell = (dir, line, more = {}) => repository.run('bash', ['-ec', `cd ${dir}\n${line}`], more);
  const must = async (dir, line) => {
    const { code, stdout, stderr } = await shell(dir, line);
    expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
    return stdout.trim();
  };
  let job;

  beforeAll(async () => {
    Object.assign(repository.env, env, { GITHUB_WORKSPACE: repository.dir, CI: undefined });
    repository.write({ 'package.json': { private: true }, '.gitignore': 'node_modules\n', ...files });
    await must('.', 'git init -q');
    const { stderr } = await repository.run(process.execPath, [copy.path('dist/cli/main.js'), 'init', PROJECT]);
    const asked = /^allowBuilds:\n( .*\n)+/m.exec(stderr)?.[0];
    if (asked) repository.write({ 'pnpm-workspace.yaml': files['pnpm-workspace.yaml'] + asked });
    const manifest = JSON.parse(repository.read(`${PROJECT}/package.json`));
    manifest.devDependencies.toolc = `file:${tarball}`;
    repository.write({ [`${PROJECT}/package.json`]: manifest });
    await must('.', `${manager} install && git add . && ${GIT} commit -qm 'Add the tools'`);
    repository.env.BASE = await must('.', 'git rev-parse HEAD');
    job = parse(repository.read('.github/workflows/toolc-apps-tools.yml')).jobs.contracts;
  });

  afterAll(() => repository.remove());

  test("the workflow's steps pass, and annotate a change by its path in the repository", async () => {
    const steps = job.steps.filter(({ run }) => run && !isSetUp(run));
    const folderOf = (step) => step['working-directory'] ?? job.defaults.run['working-directory'];
    for (const step of steps) await must(folderOf(step), step.run);

    const file = `${PROJECT}/tools/greet.yaml`;
    repository.write({ [file]: repository.read(file).replace('maxLength: 100', 'maxLength: 10') });
    const { code, stdout } = await shell(folderOf(steps.at(-1)), steps.at(-1).run);
    expect([code, stdout]).toEqual([1, expect.stringContaining(`::error file=${file},`)]);
  });

  test("a build runs beside the project's packages, with no install of its own", async () => {
    const listed = await must(PROJECT, 'TOOLC_STATE_DIR=.toolc node build/server.js keys list');
    expect(listed).toContain('SCOPES');
  });

  test("the Dockerfile's steps build a server that answers", async () => {
    await must('.', 'git clean -qxdf');
    const { server, key } = await followDockerfile(repository, `${PROJECT}/Dockerfile`);
    const { body } = await client(server.url, key).call('greet', { name: 'world' });
    expect(body.data.result).toEqual({ greeting: 'Hello, world!' });
  });
});
