import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { CHECKOUT } from '../../scripts/scratch-project.js';

const PROJECT = 'notes';
const SERVER = 'npx toolc dev\n';
const END_OF_STEP = '--- end of step ---';
const STRAY_WARNING = /^\(node:\d+\)|^\S+ WARNING:|"level":"(warn|error)"/m;
const GIT_SETTINGS = '[user]\nname = Test\nemail = test@example.com\n';

/** Runs every `sh` block of the tutorial as it stands, in an empty folder, with toolc installed from `source`. */
export async function followTutorial(folder, source) {
  const page = readFileSync(join(CHECKOUT, 'docs/tutorial.md'), 'utf8');
  const blocks = [...page.matchAll(/^```(\w*)\n(.*?)^```$/gms)].map(([, language, text]) => ({ language, text }));
  const steps = blocks.flatMap(({ language, text }, index) => {
    const next = blocks[index + 1];
    return language === 'sh' ? [{ commands: text, answer: next?.language === 'text' ? next.text : undefined }] : [];
  });
  const serving = steps.findIndex(({ commands }) => commands === SERVER);
  expect(serving).toBeGreaterThan(0);
  expect(steps.length + steps.filter(({ answer }) => answer).length).toBe(blocks.length);

  folder.write({ gitconfig: GIT_SETTINGS });
  // With `yes` off, npx does not look in the registry for a toolc that is not installed.
  Object.assign(folder.env, { TOOLC: source, GIT_CONFIG_GLOBAL: folder.path('gitconfig'), npm_config_yes: 'false' });
  await runSteps(folder, '.', steps.slice(0, serving));
  const server = await startServer(folder);
  await runSteps(folder, PROJECT, steps.slice(serving + 1));

  const signedIn = await fetch(server.link, { redirect: 'manual' });
  expect(signedIn.status).toBeLessThan(400);
  expect(server.printed()).not.toMatch(STRAY_WARNING);
}

/** In one shell, as in one terminal. */
async function runSteps(folder, directory, steps) {
  const script = steps.map(({ commands }) => `${commands}echo '${END_OF_STEP}'\n`).join('');
  const { code, stdout, stderr } = await folder.run('bash', ['-ec', `cd ${directory}\n${script}`]);
  expect(code, stdout + stderr).toBe(0);
  expect(stderr).not.toMatch(STRAY_WARNING);
  const printed = stdout.split(`${END_OF_STEP}\n`);
  for (const [index, { answer }] of steps.entries()) if (answer) expect(printed[index]).toMatch(patternOf(answer));
}

function patternOf(answer) {
  return new RegExp(`^${answer.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*')}$`);
}

/** In a process group of its own, which is stopped whole, as Ctrl-C does: npx's child would outlive npx. */
async function startServer(folder) {
  const options = { cwd: folder.path(PROJECT), env: { ...process.env, ...folder.env }, detached: true };
  const child = spawn('bash', ['-c', SERVER], options);
  const closed = once(child, 'close');
  onTestFinished(async () => {
    if (child.exitCode === null) process.kill(-child.pid, 'SIGINT');
    await closed;
  });
  let printed = '';
  const link = await new Promise((resolve, reject) => {
    closed.then(() => reject(new Error(`The server exited\n${printed}`)));
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        printed += chunk;
        const found = /^Console: (\S+)\n/m.exec(printed);
        if (found) resolve(found[1]);
      });
    }
  });
  return { link, printed: () => printed };
}
