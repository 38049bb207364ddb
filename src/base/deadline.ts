import { createContext, Script } from 'node:vm';

export const TIMED_OUT = Symbol('too long');

let watch: { script: Script; context: { work?: () => unknown } } | undefined;

/** Ends synchronous work at a deadline, even inside a regular expression. It costs a thread's start, some 100 µs. */
export function withinTime<T>(ms: number, work: () => T): T | typeof TIMED_OUT {
  watch ??= { script: new Script('work()'), context: createContext() };
  try {
    return watch.script.runInContext(Object.assign(watch.context, { work }), { timeout: Math.ceil(ms) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return TIMED_OUT;
    throw error;
  } finally {
    watch.context.work = undefined;
  }
}
