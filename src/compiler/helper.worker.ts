import { once } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';

/** The two slow parts of `generate` that stand on a large library. Each takes text, which is quicker to hand over than objects. */
export const JOBS = {
  async types() {
    const { emitTypes } = await import('./emit/types.js');
    return (catalog: string, hasSetup: boolean) => emitTypes(JSON.parse(catalog), hasSetup);
  },
  validate: async () => (await import('./emit/validate-openapi.js')).validateOpenApi,
};

const port = parentPort as MessagePort;
const [job, [input]] = await Promise.all([JOBS[workerData as keyof typeof JOBS](), once(port, 'message')]);
port.postMessage(await Reflect.apply(job, undefined, input));
