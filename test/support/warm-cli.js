// Runs one command of the built CLI after another, so that its modules load once. See `warm.ts`.
import { commandLine } from '../../dist/cli/command-line.js';

let printed;
for (const name of ['stdout', 'stderr']) {
  process[name].write = (text) => {
    printed[name] += text;
    return true;
  };
}

process.on('disconnect', () => process.exit());
process.on('message', async ({ cwd, env, args }) => {
  printed = { stdout: '', stderr: '' };
  process.chdir(cwd);
  process.env = env;
  process.exitCode = 0;
  try {
    await commandLine.parseAsync(args);
  } catch (error) {
    console.error(error);
    process.exitCode = 2;
  }
  process.send({ code: process.exitCode, ...printed });
});
