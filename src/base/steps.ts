import { setImmediate } from 'node:timers/promises';

/** Work that can be paused at each `yield`. */
export type Steps<T> = Generator<unknown, T>;
type Slice<T> = () => IteratorResult<unknown, T>;

const SLICE_MS = 10;

/** Runs long work, and lets other requests in between its steps. Each slice of it goes through `run`. */
export async function inSlices<T>(steps: Steps<T>, run = async (slice: Slice<T>) => slice()): Promise<T> {
  const slice = () => {
    const until = performance.now() + SLICE_MS;
    let step = steps.next();
    while (!step.done && performance.now() < until) step = steps.next();
    return step;
  };
  for (;;) {
    const step = await run(slice);
    if (step.done) return step.value;
    await setImmediate();
  }
}

/** Runs the work to its end, where nothing else is waiting. */
export function atOnce<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** What `JSON.stringify` gives for plain data, with a step for each value that is `depth` levels down. */
export function* jsonInSteps(value: unknown, depth: number): Steps<string> {
  if (depth === 0 || typeof value !== 'object' || value === null) {
    yield;
    return JSON.stringify(value) ?? 'null';
  }
  const isArray = Array.isArray(value);
  let members = '';
  for (const [key, member] of Object.entries(value)) {
    if (member === undefined && !isArray) continue;
    members += `${members ? ',' : ''}${isArray ? '' : `${JSON.stringify(key)}:`}${yield* jsonInSteps(member, depth - 1)}`;
  }
  return isArray ? `[${members}]` : `{${members}}`;
}
