import { fork } from 'node:child_process';
import pLimit from 'p-limit';

const oneAtATime = pLimit(1);
let child;

/** Runs a command in a process that stays for the next. Most of a short command's time goes to loading its modules. */
export function runWarm(cwd, env, args) {
  return oneAtATime(() => {
    if (!child?.connected)
      child = fork(new URL('warm-cli.js', import.meta.url), { execArgv: [], stdio: ['ignore', 1, 2, 'ipc'] });
    child.send({ cwd, env: { ...process.env, ...env }, args });
    return new Promise((resolve, reject) => {
      const ended = () => reject(new Error(`toolc ${args.join(' ')} ended the process that commands share.`));
      child.once('disconnect', ended).once('message', (ran) => {
        child.off('disconnect', ended);
        resolve(ran);
      });
    });
  });
}
