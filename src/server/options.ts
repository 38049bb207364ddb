import type { IncomingMessage } from 'node:http';
import type { Eventually } from '../base/eventually.js';
import type { ApprovalRequest } from '../runtime/approvals/approval.js';
import type { CallerClaims, CredentialFor } from '../runtime/caller.js';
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

/** `Incoming` is the request as the host has it: Node's own, or under `tools.fetch` a `Request`. */
export interface ServerOptions<Services = unknown, Incoming = IncomingMessage> {
  /** Says who is calling, in place of toolc's own keys. `null` is a 401. Under the Fastify plugin, Fastify's own request comes second. */
  authenticate?(request: Incoming, frameworkRequest?: unknown): Eventually<CallerClaims | null | undefined>;
  /** Says who is at a consent, confirmation or console page, in place of `toolc users` and its sign-in page. */
  authenticatePerson?(request: Incoming, frameworkRequest?: unknown): Eventually<PersonClaims | null | undefined>;
  /** Where to send someone whom `authenticatePerson` does not know. The page to come back to is added as `return_to`. */
  signInUrl?: string;
  /** Says how a person of `authenticatePerson` stands now, so that their tokens follow. `null` ends them. */
  findPerson?(person: PersonClaims): Eventually<PersonClaims | null | undefined>;
  /** Is told once of each call that starts to wait for a person. The call does not wait for it, and what it throws is logged. */
  onApprovalNeeded?(request: ApprovalRequest): unknown;
  /** Gives the token with which an API of type `caller` is called for this caller. `null` is a 403. */
  credentialFor?: CredentialFor;
  /** Says whom the limits on sign-ins count against, where the host does not or a proxy hides it. */
  clientAddress?(request: Incoming, frameworkRequest?: unknown): string | null | undefined;
  /** Under `tools.fetch`, is given each request's work, which may outlast its answer. A serverless host must wait for it. */
  waitUntil?(work: Promise<unknown>): void;
  /** Reaches handlers as `context.services`. */
  services?: Services;
  /** The path that the routes are served under, such as `/agent`. */
  basePath?: string;
  /** The largest request body, in bytes. 4 MB by default. */
  bodyLimit?: number;
  /** Whether /account is served. By default it is, unless Express or Fastify has toolc at its root. */
  accountPage?: boolean;
  /** With `false`, the Tools API's routes are left to the application. */
  toolsApi?: boolean;
  /** Whether MCP clients may keep a stream open to hear of changes to their lists. By default they may on a listening server, unless there is `waitUntil`. */
  listChanges?: boolean;
  /** Takes the place of JSON lines on stderr. */
  log?: Log;
}

/** The options that `tools/_setup.ts` exports, by name or as its default export. */
export function optionsOf(setup: object): ServerOptions {
  return { ...(defaultExport(setup) as object | undefined), ...setup };
}
