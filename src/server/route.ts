import type { Failure } from '../base/failures.js';
import type { Caller } from '../runtime/caller.js';
import type { Core } from './core.js';
import type { Exchange } from './exchange.js';

/** A route is reached only with a valid credential that is within its rate. */
export interface Route {
  methods: readonly string[];
  /** For the audit. */
  name: string;
  /** What it captures, if anything, is a tool's name. */
  path: RegExp;
  /** Whether the web pages that `guard` lets by may call it, so that their preflights are answered. */
  isCrossOrigin?: boolean;
  /** Refuses a request before its credential is looked at. */
  guard?(exchange: Exchange, core: Core): Failure | undefined;
  /** The body of a refusal, where that is not the usual one. */
  errorOf?(failure: Failure): object;
  /** Answers, or gives the refusal to answer with if the request did not reach a tool. */
  answer(exchange: Exchange, caller: Caller, core: Core, tool?: string): Answered | Promise<Answered>;
}

// biome-ignore lint/suspicious/noConfusingVoidType: a route that has answered returns nothing
export type Answered = Failure | void;
