import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSContext, RELEASE_SYNC } from 'quickjs-emscripten';
import { MEMORY_MB } from './messages.js';

interface Memory {
  buffer: ArrayBuffer;
  grow(pages: number): number;
}

// Node has this global, but only the DOM's types declare it.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number; maximum: number }) => Memory;
};

const PAGES_PER_MB = 16;
/** The least that this build of QuickJS starts with. */
const INITIAL_MB = 16;
const STACK_BYTES = 1024 * 1024;

const quickjs = createRequire(import.meta.url).resolve('quickjs-emscripten');
const wasmModule = new WebAssembly.Module(
  readFileSync(createRequire(quickjs).resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
);

export interface Engine {
  context: QuickJSContext;
  /** Whether the last request for more memory was refused. By then QuickJS may be unable even to make an error. */
  isFull(): boolean;
}

let memory: Memory | undefined;

/** Wiping the last call's memory is cheaper than making one. A memory cannot shrink, so one that grew is dropped. */
function blankMemory(): Memory {
  if (memory?.buffer.byteLength === INITIAL_MB * 2 ** 20) new Uint8Array(memory.buffer).fill(0);
  // QuickJS's own memory limit does not cap the total.
  else memory = new WebAssembly.Memory({ initial: INITIAL_MB * PAGES_PER_MB, maximum: MEMORY_MB * PAGES_PER_MB });
  return memory;
}

/** A QuickJS that lasts until the next is made. Nothing in it needs disposing of, as the whole instance is dropped after one call. */
export async function newEngine(): Promise<Engine> {
  const wasmMemory = blankMemory();
  const grow = Object.getPrototypeOf(wasmMemory).grow.bind(wasmMemory);
  let isFull = false;
  wasmMemory.grow = (pages) => {
    isFull = true;
    const before = grow(pages);
    isFull = false;
    return before;
  };
  const instance = await newQuickJSWASMModuleFromVariant(newVariant(RELEASE_SYNC, { wasmModule, wasmMemory }));
  return { context: instance.newRuntime({ maxStackSizeBytes: STACK_BYTES }).newContext(), isFull: () => isFull };
}
