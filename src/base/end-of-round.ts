// Not the global, which fake timers replace: one round that never ended would hold up every later one.
import { setImmediate } from 'node:timers';

let tasks: (() => void)[] = [];

/** Like `setImmediate`, but the tasks of one round of the event loop share a timer and run back to back. None may throw. */
export function atEndOfRound(task: () => void): void {
  if (tasks.push(task) === 1) setImmediate(runAll);
}

function runAll(): void {
  const due = tasks;
  tasks = [];
  for (const task of due) task();
}
