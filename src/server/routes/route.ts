import type { Eventually } from '../../base/eventually.js';
import type { Failure } from '../../base/failures.js';
import type { Caller } from '../../runtime/caller.js';
import type { Exchange } from '../http/exchange.js';

/**
 * A path is below the base path, and is also answered with a slash after it. `{name}` stands for one segment, and a last
 * `/*` for nothing or for all that is below.
 */
export type Route = CallerRoute | OpenRoute;

/** Is reached only with a valid credential that is within its rate and its share. Its refusals are audited. */
export interface CallerRoute extends CallerHandler {
  isOpen?: undefined;
  /** `GET` takes `HEAD` too. */
  method: string;
  path: string;
  /** For the audit, which also keeps a `{tool}` in the path. */
  name: string;
  /** A request that it does not take is answered as if the path had no such method. */
  takes?(exchange: Exchange): boolean;
}

export interface CallerHandler {
  /** Whether the web pages that `guard` lets by may call it, so that their preflights are answered. */
  isCrossOrigin?: boolean;
  /** Refuses a request before its credential is looked at. */
  guard?(exchange: Exchange): Failure | undefined;
  /** The body of a refusal, where that is not the usual one. */
  errorOf?(failure: Failure): object;
  /** Answers, or gives the refusal to answer with if the request did not reach a tool. */
  answer(exchange: Exchange, caller: Caller, parameters: PathParameters): Eventually<Answered>;
}

/** Takes every method and no bearer token. If it needs to know who is asking, it finds out itself. */
export interface OpenRoute extends OpenHandler {
  isOpen: true;
  path: string;
  /** For a path that an application may want for itself. */
  isServed?(hosting: Hosting): boolean;
}

export type Hosting = Pick<Exchange, 'base' | 'isShared'>;

export const isServed = (route: Route, hosting: Hosting): boolean =>
  !route.isOpen || (route.isServed?.(hosting) ?? true);

export interface OpenHandler {
  answer(exchange: Exchange): Eventually<void>;
}

/** As they are written in the URL. */
export type PathParameters = Readonly<Record<string, string | undefined>>;

// biome-ignore lint/suspicious/noConfusingVoidType: a route that has answered returns nothing
export type Answered = Failure | void;
