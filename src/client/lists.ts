type ObjectSchema = { type: 'object'; [keyword: string]: unknown };
type Described = { name: string; description: string };
type ChatTool = { type: 'function'; function: Described & { parameters: ObjectSchema; strict?: boolean } };

/** A list's item in each format. */
export interface ListedTools {
  ayinbox: Described & { input_schema: ObjectSchema };
  openai: ChatTool;
  hermes: ChatTool;
  functions: ChatTool;
  'openai-responses': Described & { type: 'function'; parameters: ObjectSchema; strict: boolean };
  anthropic: Described & { input_schema: ObjectSchema; strict?: boolean };
  gemini: Described & { parametersJsonSchema: ObjectSchema };
  mcp: Described & {
    title?: string;
    inputSchema: ObjectSchema;
    outputSchema?: ObjectSchema;
    annotations: { readOnlyHint: boolean; destructiveHint: boolean };
  };
}

export type ListFormat = keyof ListedTools;

type Deferrable = { defer_loading?: boolean };
type ResponsesTool = ListedTools['openai-responses'] & Deferrable;

/** A list's item in each format that has a deferred form. */
export interface DeferredTools {
  anthropic:
    | { type: 'tool_search_tool_bm25_20251119'; name: 'tool_search_tool_bm25' }
    | (ListedTools['anthropic'] & Deferrable & { input_examples?: Record<string, unknown>[] });
  'openai-responses':
    | { type: 'tool_search' }
    | (Described & { type: 'namespace'; tools: ResponsesTool[] })
    | ResponsesTool;
}

/** `all` lists every tool. The others list a few, with which a model finds the rest and calls them or scripts them. */
export type ListMode = 'all' | 'search' | 'code';

interface CommonOptions<Format> {
  /** The default is `ayinbox`. */
  format?: Format;
  /** Asks for the provider's strict dialect, which OpenAI's and Anthropic's formats have. */
  strict?: boolean;
  /** Narrows the list, and not what may be called. */
  toolsets?: readonly string[];
  signal?: AbortSignal;
}

export interface ListOptions<Format extends ListFormat = ListFormat> extends CommonOptions<Format> {
  /** In place of the client's. The calls of these tools need the same one. */
  mode?: ListMode;
  defer?: false;
}

export interface DeferredListOptions<Format extends keyof DeferredTools> extends CommonOptions<Format> {
  format: Format;
  /** Leaves it to the provider to search the tools that are not pinned, and to load those that the model needs. */
  defer: boolean;
}

export interface SearchOptions<Format extends ListFormat = ListFormat> extends CommonOptions<Format> {
  /** The most matches, up to 50. The default is 5. */
  limit?: number;
}

export type ListQuery = Omit<ListOptions, 'defer'> & { defer?: boolean; q?: string; limit?: number };

/** A URL's query with its `?`, or nothing. */
export function queryOf({ format, strict, toolsets, mode, defer, q, limit }: ListQuery): string {
  const query = new URLSearchParams();
  if (format) query.set('format', format);
  if (strict) query.set('strict', 'true');
  if (toolsets?.length) query.set('toolsets', toolsets.join());
  if (mode) query.set('mode', mode);
  if (defer) query.set('defer', 'true');
  if (q !== undefined) query.set('q', q);
  if (limit !== undefined) query.set('limit', String(limit));
  return String(query) && `?${query}`;
}
