import { readFileSync } from 'node:fs';
import release from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import { parseKeepingDigits } from '../base/json-text.js';
import { packageFile, readLibraryFile } from '../base/package-files.js';
import { waitToGrow } from '../limits/sandboxes.js';
import { MEMORY_MB } from './limits.js';

interface Memory {
  buffer: ArrayBuffer;
  grow(pages: number): number;
}

// Node has this global, but only the DOM's types declare it.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number; maximum: number }) => Memory;
};

const PAGE = 64 * 1024;
const PAGES_PER_MB = 16;
/** The least that this build of QuickJS starts with. */
const INITIAL_MB = 16;
const STACK_BYTES = 1024 * 1024;

// Its types are those of its CommonJS form, in which the default export is one level down.
const variant = release as unknown as QuickJSSyncVariant;
const wasmModule = new WebAssembly.Module(readLibraryFile('@jitl/quickjs-wasmfile-release-sync/wasm'));

const JSON_DATA = readFileSync(packageFile('base/json-data.js'), 'utf8');

/** What the guest can call, with only strings and numbers. */
export interface Bridge {
  send?(id: number, request: string): string;
  finish(kind: string, json: string): void;
  /** Told when memory is refused, which the guest may catch. */
  onFull?(): void;
}

/**
 * A QuickJS in which only the prelude has run. All its state is in one WebAssembly memory, so putting back every byte of
 * that gives a fresh instance, in a fifth of the time that making one takes. Nothing in it needs disposing of.
 */
export class Engine {
  host: Bridge | undefined;
  readonly #guest = new Map<string, QuickJSHandle>();
  readonly #pages: { live: Buffer; pristine: Buffer }[] = [];

  /** `prelude` is the source of a function that takes the host's functions, and returns those that the host calls. */
  static async create(prelude: string): Promise<Engine> {
    // QuickJS's own memory limit does not cap the total.
    const wasmMemory = new WebAssembly.Memory({
      initial: INITIAL_MB * PAGES_PER_MB,
      maximum: MEMORY_MB * PAGES_PER_MB,
    });
    const instance = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmModule, wasmMemory }));
    return new Engine(instance.newRuntime({ maxStackSizeBytes: STACK_BYTES }).newContext(), wasmMemory, prelude);
  }

  /** Whether the last request for more memory was refused. By then QuickJS may be unable even to make an error. */
  isFull = false;

  private constructor(
    readonly context: QuickJSContext,
    private readonly memory: Memory,
    prelude: string,
  ) {
    const grow = memory.grow.bind(memory);
    memory.grow = (pages) => {
      waitToGrow(pages * PAGE);
      this.isFull = true;
      if (memory.buffer.byteLength + pages * PAGE > MEMORY_MB * 2 ** 20) this.host?.onFull?.();
      const before = grow(pages);
      this.isFull = false;
      return before;
    };
    const text = (handle: QuickJSHandle) => context.getString(handle);
    const given = context.newObject();
    const offer = (name: string, run: Parameters<QuickJSContext['newFunction']>[1]) =>
      context.setProp(given, name, context.newFunction(name, run));
    offer('send', (id, request) => context.newString(this.host?.send?.(context.getNumber(id), text(request)) ?? ''));
    offer('keepDigits', (quoted) => context.newString(JSON.stringify(parseKeepingDigits(JSON.parse(text(quoted))))));
    offer('finish', (kind, json) => this.host?.finish(text(kind), text(json)));
    // QuickJS's own generator would start from the same state in every call.
    offer('random', () => context.newNumber(Math.random()));
    // A Map or a NaN can only be seen where it lives, so the guest runs the same module as the host.
    const jsonData = context.unwrapResult(context.evalCode(JSON_DATA, 'json-data.js', { type: 'module' }));
    const guest = context.unwrapResult(
      context.callFunction(this.compile(prelude, 'prelude.js'), context.undefined, given, jsonData),
    );
    for (const name of context.unwrapResult(context.getOwnPropertyNames(guest)))
      this.#guest.set(text(name), context.getProp(guest, name));
    const blank = Buffer.alloc(PAGE);
    for (let at = 0; at < memory.buffer.byteLength; at += PAGE) {
      const live = Buffer.from(memory.buffer, at, PAGE);
      this.#pages.push({ live, pristine: live.equals(blank) ? blank : Buffer.from(live) });
    }
  }

  compile(text: string, name: string): QuickJSHandle {
    return this.context.unwrapResult(this.context.evalCode(text, name, { type: 'global' }));
  }

  /** Calls one of the prelude's functions. */
  tell(name: string, ...args: QuickJSHandle[]): QuickJSHandle {
    const { context } = this;
    return context.unwrapResult(context.callFunction(this.#guest.get(name) as QuickJSHandle, context.undefined, args));
  }

  /** Undoes all that a call did, if it can: a memory cannot shrink. */
  reset(): boolean {
    this.host = undefined;
    if (this.isFull || this.memory.buffer.byteLength > INITIAL_MB * 2 ** 20) return false;
    // Most pages were never written, and reading those is far cheaper than writing them.
    for (const { live, pristine } of this.#pages) if (!live.equals(pristine)) live.set(pristine);
    return true;
  }
}
