// What passes between the main thread and a sandbox's worker.
import type { MessagePort } from 'node:worker_threads';
import type { SandboxMemory } from '../../limits/sandboxes.js';
import type { Limit } from '../../sandbox/limits.js';

export interface CodeTask {
  source: string;
  /** `[parameters, credentials]` as JSON. */
  given: string;
  /** Takes a `FetchOrder`, and answers with a `FetchAnswer`. */
  port: MessagePort;
  growth: SandboxMemory;
}

/** `hasLeftChange` says that the code returned while a request that may change something was unanswered. */
export type CodeOutcome =
  { json: string; hasLeftChange?: boolean } | { thrown: string } | { limit: Limit } | { unsendable: string };

export interface FetchOrder {
  id: number;
  /** JSON that the code had a hand in, so nothing about its shape is certain. */
  request: string;
}

export interface FetchedReply {
  url: string;
  status: number;
  headers: Record<string, string>;
  /** Absent if the bytes are not text. */
  text?: string;
}

export type FetchAnswer = { id: number } & ({ reply: FetchedReply } | { error: string });
