// A sandbox grows inside one call of WebAssembly, on its worker, so its owner's account is kept in shared memory.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { SANDBOX_GROWTH } from './limits.js';

/** By how many bytes each of an owner's sandboxes has grown, and which of them is this one. */
export interface SandboxMemory {
  cells: Int32Array;
  index: number;
}

export const EMPTY_SLOT = -1;
const POLL_MS = 10;

let account: SandboxMemory | undefined;

/** Says whose call this worker runs next. */
export function chargeGrowthTo(growth: SandboxMemory): void {
  account = growth;
}

/** Blocks the worker until its owner has room for `bytes` more. The largest sandbox never waits, so one always goes on. */
export function waitToGrow(bytes: number): void {
  if (!account) return;
  const { cells, index } = account;
  for (;;) {
    const sizes = Array.from(cells, (_, at) => Atomics.load(cells, at));
    const own = sizes[index] as number;
    const total = sizes.reduce((sum, size) => sum + Math.max(size, 0), bytes);
    // A vacant cell is that of a call that has timed out, whose worker is about to be ended.
    const mayGrow = own !== EMPTY_SLOT && (total <= SANDBOX_GROWTH || sizes.indexOf(Math.max(...sizes)) === index);
    if (mayGrow && Atomics.compareExchange(cells, index, own, own + bytes) === own) return;
    Atomics.wait(cells, index, own, POLL_MS);
  }
}

let collect: (() => void) | undefined;

/** Frees a sandbox that has been dropped. An idle worker makes no garbage, and would keep it until it ends. */
export function collectGarbageSoon(): void {
  if (!collect) setFlagsFromString('--expose-gc');
  collect ??= runInNewContext('gc') as () => void;
  setImmediate(collect);
}
