import { SetupError } from '../base/setup-error.js';
import { declaredKeys, possibleParts } from '../schema/applies.js';
import { resolver } from '../schema/references.js';
import type { SchemaObject, Schemas } from '../schema/schema.js';
import type { App } from './apps.js';
import type { BindSource, Connections, MethodConfigs, Setting } from './config.js';
import type { ListMode } from './list-modes.js';

/** Raised whenever a reader of the previous format would misread `catalog.json`. */
export const CATALOG_VERSION = 3;

export const PROJECT_FILE = 'toolc.yaml';
export const SETUP_FILE = 'tools/_setup.ts';

/** The argument by which a model gives a write its retry key. No tool may declare it. */
export const IDEMPOTENCY_ARGUMENT = 'idempotency_key';

export { LIST_MODES, type ListMode } from './list-modes.js';

/** Past this many tools a mode is suggested. It is the most that OpenAI takes in a request. */
export const MANY_TOOLS = 128;

/** Where neither a tool nor its project has a `maxResultChars`. */
export const DEFAULT_MAX_RESULT_CHARS = 60_000;

export const DEFAULT_TIMEOUT_MS = 30_000;

/** The longest that a request waits for its tool. Only a task may take longer. */
export const MAX_TIMEOUT_MS = 300_000;

/** The longest name that every provider takes. */
export const MAX_NAME_LENGTH = 64;

export type ToolClass = 'read' | 'write' | 'send' | 'operator';

/** All the scopes of a list, or any one of `anyOf`. */
export type ScopeRule = string[] | { anyOf: string[] };

export interface Example {
  input: Record<string, unknown>;
  output?: unknown;
}

export interface Proposing {
  /** Who may propose a call. */
  scopes: ScopeRule;
  /** The only paths of the result that the proposer is told. */
  returns?: string[];
}

/** So many calls for each credential, in a window that starts with the first of them. */
export interface Rate {
  calls: number;
  windowMs: number;
}

/** How a `read` tool is also served as one of MCP's resources. */
export interface Resource {
  /** An RFC 6570 template whose variables are arguments. Without any, it is a plain resource. */
  uri: string;
  mimeType?: string;
}

/** A `read` tool that suggests values for an argument while a person types it. */
export interface Completer {
  tool: string;
  /** The tool's argument for what has been typed. By default it is `value`, if the tool has that. */
  argument?: string;
  /** The path of the values in the result, through any lists. Without one, the result is the list. */
  values?: string;
}

export interface Tool extends Partial<MethodConfigs> {
  name: string;
  title?: string;
  description: string;
  class: ToolClass;
  scopes: ScopeRule;
  toolsets: string[];
  /** With its root closed, and without the arguments that are bound or not offered. */
  input: SchemaObject;
  /** Of what is left after `pick`. */
  output?: SchemaObject;
  /** The only paths that the result keeps. */
  pick?: string[];
  examples?: Example[];
  bind?: Record<string, { from: BindSource; schema: SchemaObject }>;
  /** The arguments that `offer` leaves out. No call has them, though a template may name them. */
  withheld?: string[];
  /** More words by which a search finds it. */
  keywords?: string[];
  /** It is listed in every mode. */
  pinned?: boolean;
  /** The most characters of its result that a model is given. */
  maxResultChars?: number;
  trusted?: boolean;
  ui?: App;
  resource?: Resource;
  /** What suggests values for each variable of the resource. */
  complete?: Record<string, Completer>;
  idempotency?: 'required';
  /** `when` refers to no shared schema. It is held to the arguments that the tool would get, with defaults and bound ones. */
  confirm?: true | { when: SchemaObject };
  /** A template over the arguments, which a person reads before approving a call. */
  summary?: string;
  propose?: Proposing;
  rate?: Rate;
  /** Set on `propose_NAME` alone, to the name. */
  proposes?: string;
  /** Set on `get_proposal` alone. */
  readsProposals?: true;
  /** Only `false` promises that a change destroys nothing. */
  destructive?: boolean;
  deprecated?: string;
  appliesLimits?: string[];
  timeoutMs: number;
  /** A call goes on after its answer, and its client polls for the result. A `deferred` one does so only if it is slow. */
  task?: true | 'deferred';
  /** The handler's path from the project's root, unless the tool has an execution method or is derived. */
  handler?: string;
  api?: string;
  responseMapping?: { dataPath: string };
}

/** Its value is always text. */
export interface PromptArgument {
  name: string;
  title?: string;
  description?: string;
  required?: true;
  enum?: string[];
  default?: string;
  complete?: Completer;
}

export type PromptRole = 'user' | 'assistant';

export interface Media {
  type: 'image' | 'audio';
  /** In base64. */
  data: string;
  mimeType: string;
}

/** `text` and `resource`, which is a URI, are templates with `{{name}}` in them. */
export type PromptMessage = { role: PromptRole } & ({ text: string } | { resource: string } | { media: Media });

/** Messages that a person picks in their client, to start a conversation with. */
export interface Prompt {
  name: string;
  title?: string;
  description: string;
  scopes: ScopeRule;
  arguments: PromptArgument[];
  messages: PromptMessage[];
}

export interface Scope {
  description: string;
  privileged?: boolean;
}

/** Without an issuer, toolc signs people in itself. */
export interface OAuthSettings {
  issuer?: Setting;
  audience?: Setting;
  claims?: { org?: string; subject?: string; scopes?: string };
  allowPrivileged?: string[];
  /** Requests a minute for each token's grant. */
  rate?: number;
}

/** What `toolc.yaml` says, with scope patterns expanded. */
export interface Settings extends Connections {
  name: string;
  scopes: Record<string, Scope>;
  presets: Record<string, { title: string; scopes: string[] }>;
  roles: Record<string, string[]>;
  toolsets: Record<string, string>;
  /** Names of `dialects/formats.ts`. */
  exports: string[];
  /** `origins` are those of web pages that may call the endpoint. */
  mcp: { structuredContent: boolean; origins?: string[] };
  audit: { retentionMs: number; arguments: boolean };
  oauth?: OAuthSettings;
  /** Whether /console is served outside `toolc dev`. */
  console?: boolean;
  /** Packages that `toolc build` does not bundle. */
  build?: { external?: string[] };
  /** The mode of served lists and calls whose URL names none. Without it, `all`. */
  mode?: ListMode;
  /** For MCP clients. */
  instructions?: string;
  /** For tools that have none of their own. */
  maxResultChars?: number;
  budget?: { tokens: number };
  /** The fingerprints of changes that `toolc breaking` is to let by. */
  breaking?: { accept: string[] };
}

/** A compiled project: plain data, and all that emitters and the server read. */
export interface Catalog extends Settings {
  version: typeof CATALOG_VERSION;
  tools: Tool[];
  /** Missing if there are none. */
  prompts?: Prompt[];
  /** Schemas from shared files, which `#/schemas/<name>` refers to. */
  schemas: Schemas;
  /** The page of each app as one document, by its path from the project's root. */
  pages?: Record<string, string>;
}

/** Whether a model may ever learn of the tool. */
export function reachesModels(tool: Pick<Tool, 'class'>): boolean {
  return tool.class === 'read' || tool.class === 'write';
}

/** Whether the tool may take too long for a client that cannot poll. */
export function needsTask(tool: Pick<Tool, 'timeoutMs'>): boolean {
  return tool.timeoutMs > MAX_TIMEOUT_MS;
}

export type HandledTool = Tool & { handler: string };

export function hasHandler(tool: Tool): tool is HandledTool {
  return tool.handler !== undefined;
}

/** Every argument that a tool declares, also those that callers do not see. */
export function argumentNames(
  { input, bind, withheld = [] }: Pick<Tool, 'input' | 'bind' | 'withheld'>,
  shared: Schemas,
): string[] {
  const declared = declaredKeys(possibleParts(input, resolver(input, shared)));
  return [...new Set([...declared, ...Object.keys(bind ?? {}), ...withheld])];
}

export function scopesIn(rule: ScopeRule): string[] {
  return Array.isArray(rule) ? rule : rule.anyOf;
}

/** Takes parsed `catalog.json` for a catalog, unless another release's format would be misread. */
export function openCatalog(stored: unknown): Catalog {
  const version = (stored as Partial<Catalog> | null)?.version;
  if (version === CATALOG_VERSION) return stored as Catalog;
  // Later versions only added fields.
  if (version === 1 || version === 2) return { ...(stored as Catalog), version: CATALOG_VERSION };
  throw new SetupError(
    `This catalog has format version ${version}, and this toolc reads versions 1 to ${CATALOG_VERSION}. Upgrade toolc, or run "toolc generate".`,
  );
}
