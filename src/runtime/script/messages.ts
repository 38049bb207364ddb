// What passes between the main thread and a script's worker. They take turns: answers go in, and new calls come out.
import type { MessagePort } from 'node:worker_threads';
import type { SandboxMemory } from '../../limits/sandboxes.js';
import type { ScriptLimit } from './limits.js';

/** With the same origin and the same answers in the same order, a script does the same again. */
export interface Origin {
  /** Of `Math.random`. */
  seed: string;
  /** What `Date` says until the first answer. */
  at: number;
}

export interface ScriptTask extends Origin {
  code: string;
  /** Takes a `Turn`, and answers with a list of `Answer`s. */
  port: MessagePort;
  /** Counts those lists. A worker that sleeps on it is woken at less cost than by its event loop. */
  posted: Int32Array;
  growth: SandboxMemory;
}

/**
 * The calls that the script has made since its last turn, each as `[name, arguments]` in JSON. They are numbered from 0,
 * in the order in which they come. A limit is told at once, since the script may catch its error and never yield.
 */
export type Turn = string[] | ScriptLimit;

/** The JSON of `[number, ms, result]`, or of `[number, ms, null, Refusal]`. The time is counted from the origin. */
export type Answer = string;

export interface Refusal {
  code: string;
  message: string;
  /** The script may lose interest in a read. Any other failure must be heard of. */
  isRead: boolean;
}

export interface Thrown {
  thrown: string;
  line?: number;
  /** Without it, the script threw. */
  kind?: 'syntax' | 'unsendable' | 'unawaited';
  /** The number of the call whose refusal it is. */
  call?: number;
}

/** How a script ended. `logs` is what it gave to `console`. */
export type Ending = ({ json: string } | Thrown | { limit: ScriptLimit }) & { logs?: string };
