import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { JOBS } from './helper.worker.js';

type Jobs = typeof JOBS;
type Job<Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;

/** One job on a thread of its own. The thread starts now, so that it loads its library while the project is being read. */
export function helper<Name extends keyof Jobs>(name: Name): Job<Name> {
  const worker = new Worker(new URL('./helper.worker.js', import.meta.url), { workerData: name });
  const answer = once(worker, 'message');
  answer.catch(() => {});
  worker.unref();
  return (async (...input: unknown[]) => {
    worker.ref();
    worker.postMessage(input);
    return (await answer)[0];
  }) as Job<Name>;
}
