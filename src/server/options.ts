import type { IncomingMessage } from 'node:http';
import type { Eventually } from '../base/eventually.js';
import type { CallerClaims } from '../runtime/caller.js';
import type { Log } from '../runtime/log.js';
import { defaultExport, type HandlerLoader } from '../runtime/served-tool.js';

/** A compiled project. */
export interface ToolSource {
  /** The content of `catalog.json`. */
  catalog: unknown;
  handlers: Record<string, HandlerLoader>;
}

/** What an application says of a person who has signed in. Give a role of `toolc.yaml`, or else scopes. */
export interface PersonClaims {
  org: string;
  subject: string;
  /** What pages call them. */
  name?: string;
  role?: string;
  scopes?: readonly string[];
}

export interface ServerOptions<Services = unknown> {
  /** Says who is calling, in place of toolc's own keys. `null` is a 401. Under the Fastify plugin, Fastify's own request comes second. */
  authenticate?(request: IncomingMessage, frameworkRequest?: unknown): Eventually<CallerClaims | null | undefined>;
  /** Says who is at a consent, confirmation or console page, in place of `toolc users` and its sign-in page. */
  authenticatePerson?(
    request: IncomingMessage,
    frameworkRequest?: unknown,
  ): Eventually<PersonClaims | null | undefined>;
  /** Where to send someone whom `authenticatePerson` does not know. The page to come back to is added as `return_to`. */
  signInUrl?: string;
  /** Says how a person of `authenticatePerson` stands now, so that their tokens follow. `null` ends them. */
  findPerson?(person: PersonClaims): Eventually<PersonClaims | null | undefined>;
  /** Reaches handlers as `context.services`. */
  services?: Services;
  /** The path that the routes are served under, such as `/agent`. */
  basePath?: string;
  /** The largest request body, in bytes. 4 MB by default. */
  bodyLimit?: number;
  /** With `false`, the Tools API's routes are left to the application. */
  toolsApi?: boolean;
  /** Takes the place of JSON lines on stderr. */
  log?: Log;
}

/** The options that `tools/_setup.ts` exports, by name or as its default export. */
export function optionsOf(setup: object): ServerOptions {
  return { ...(defaultExport(setup) as object | undefined), ...setup };
}
