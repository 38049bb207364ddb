// What passes between the main thread and a sandbox's worker.
import type { MessagePort } from 'node:worker_threads';

export const MEMORY_MB = 128;

export interface CodeTask {
  source: string;
  /** `[parameters, credentials]` as JSON. */
  given: string;
  /** Takes a `FetchOrder`, and answers with a `FetchAnswer`. */
  port: MessagePort;
}

export type Limit = 'memory' | 'stack' | 'size' | 'stalled';
export type CodeOutcome = { json: string } | { thrown: string } | { limit: Limit };

export interface FetchOrder {
  id: number;
  /** JSON that the code had a hand in, so nothing about its shape is certain. */
  request: string;
}

export interface FetchedReply {
  url: string;
  status: number;
  headers: Record<string, string>;
  text: string;
}

export type FetchAnswer = { id: number } & ({ reply: FetchedReply } | { error: string });
