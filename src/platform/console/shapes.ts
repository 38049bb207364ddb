// What the console's API answers. The browser code imports these types, so this file imports nothing.

export interface Overview {
  project: string;
  person: { id: string; name: string; org: string; canSignOut: boolean; seesEverything: boolean };
  formToken: string;
  /** What the project has beside tools. */
  offers: OfferKind[];
  /** Under `toolc dev`, it changes with each reload. */
  reloadId?: string;
  viewers: { group: string; choices: { id: string; label: string }[] }[];
  exports: readonly string[];
  modes: readonly string[];
  /** The project's. */
  mode: string;
}

export interface ToolRow {
  name: string;
  title?: string;
  /** The start of the description. */
  summary: string;
  class: string;
  toolsets: string[];
  /** Why the viewer does not see it. */
  hidden?: string;
}

type ScopeRule = string[] | { anyOf: string[] };

export interface ToolDetail {
  name: string;
  title?: string;
  description: string;
  class: string;
  scopes: ScopeRule;
  toolsets: string[];
  confirm?: true | { when: object };
  summary?: string;
  /** `tool` is the one with which a call of this one is proposed. */
  propose?: { tool: string; scopes: ScopeRule; returns?: string[] };
  proposes?: string;
  rate?: { calls: number; windowMs: number };
  /** Whose token its API is called with, if that depends on the caller. */
  callsAs?: { api: string; holder: 'person' | 'organization' | 'caller' };
  /** What runs it, and what that uses. These are names only, and never an address, a command or a statement. */
  method?: string;
  api?: string;
  upstreamTool?: string;
  database?: string;
  /** The URI at which it is also read. */
  resource?: string;
  /** How long it may take, if it runs as a task. */
  taskTimeoutMs?: number;
  destructive?: boolean;
  deprecated?: string;
  input: object;
  output?: object;
  examples: object[];
  /** It has an app. `structured` says how MCP gives its result as structured content, if it does. */
  app?: { structured?: 'plain' | 'wrapped' };
  /** Why the signed-in person may not run it. */
  refusal?: string;
}

export interface CallResult {
  result: unknown;
  /** What a model would be given. */
  text: string;
  trusted: boolean;
  content?: Block[];
  requestId: string;
  /** The idempotency key had been used, and nothing ran. */
  isReplay?: boolean;
  /** Where a person decides on the proposal that the call made. */
  reviewUrl?: string;
}

/** The answer to a request that failed. Only a call's has more than a code, a message and an id. */
export interface Failed {
  code: string;
  message: string;
  request_id?: string;
  confirm_url?: string;
  connect_url?: string;
  /** Whether a write that was started had its effect. */
  verdict?: string;
  problems?: { path: readonly (string | number)[]; message: string }[];
}

export type ResourceContents = { uri: string; mimeType?: string } & ({ text: string } | { blob: string });

export type Block =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource'; resource: ResourceContents }
  | { type: 'resource_link'; uri: string; mimeType?: string; size?: number };

/** MCP's request for a form. */
export interface Question {
  params: {
    message: string;
    requestedSchema: { properties?: Record<string, { title?: string; description?: string; default?: unknown }> };
  };
}

export interface Asked {
  inputRequests: Record<string, Question>;
  requestState?: string;
}

export interface Answers {
  inputResponses: Record<string, { action: 'accept' | 'decline' | 'cancel'; content?: unknown }>;
  requestState?: string;
}

/** A call that goes on after its answer. */
export interface TaskView {
  id: string;
  /** Of the request that was given this. */
  requestId: string;
  status: 'working' | 'input_required' | 'completed' | 'failed' | 'cancelled';
  progress?: { done: number; total?: number; message?: string };
  requests?: Asked['inputRequests'];
  /** Once it has ended, it has one of these two. */
  result?: CallResult;
  failure?: Failed & { status: number };
  /** How long it has run. */
  ms: number;
}

/** A call ends, or stops to ask, or goes on as a task. */
export type CallAnswer = CallResult | { asked: Asked } | { task: TaskView };

export type OfferKind = 'resources' | 'prompts';

/** A resource, or without a `uri` a prompt. Each argument is text. */
export interface Offer {
  name: string;
  title?: string;
  description: string;
  uri?: string;
  mimeType?: string;
  arguments: { name: string; description?: string; required?: boolean }[];
}

export interface ExportReport {
  tokenizer: string;
  tokens: number;
  /** The provider's limit on the tools of one request. */
  mostTools?: number;
  toolsets: { name: string; tools: number; tokens: number }[];
  /** The most costly first. */
  tools: { name: string; tokens: number; notices: number }[];
}

export interface ExportItem {
  item: object;
  notices: string[];
}

export interface Problems {
  isDev: boolean;
  /** The first of what keeps the project on disk from being served. */
  shown: string[];
  total: number;
}

export interface CallsPage {
  /** The newest first. */
  calls: CallRow[];
  /** The value of `page` that gives the calls before these, if there are any. */
  older?: string;
  /** What the filters can be set to. */
  outcomes: { code: string; label: string }[];
  callers: { id: string; label: string }[];
}

export interface CallRow {
  requestId: string;
  at: number;
  tool: string | null;
  route: string;
  who: string | null;
  credential: string | null;
  outcome: string;
  /** The outcome in words. */
  label: string;
  reason: string;
  approval?: { askedBy: string; approvedBy: string };
  ms: number;
  count: number;
}
