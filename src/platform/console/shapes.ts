// What the console's API answers. The browser code imports these types, so this file imports nothing.

export interface Overview {
  project: string;
  person: { name: string; org: string; canSignOut: boolean; seesEverything: boolean };
  formToken: string;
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

export interface ToolDetail {
  name: string;
  title?: string;
  description: string;
  class: string;
  scopes: string[] | { anyOf: string[] };
  toolsets: string[];
  confirm?: boolean;
  destructive?: boolean;
  deprecated?: string;
  input: object;
  output?: object;
  examples: object[];
  /** Why the signed-in person may not run it. */
  refusal?: string;
}

export interface CallResult {
  result: unknown;
  /** What a model would be given. */
  text: string;
  trusted: boolean;
  content?: object[];
  requestId: string;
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

export interface CallRow {
  requestId: string;
  at: number;
  tool: string | null;
  route: string;
  who: string | null;
  outcome: string;
  ms: number;
  count: number;
}
