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

export interface ListOptions<Format extends ListFormat = ListFormat> {
  /** The default is `ayinbox`. */
  format?: Format;
  /** Asks for the provider's strict dialect, which OpenAI's and Anthropic's formats have. */
  strict?: boolean;
  /** Narrows the list, and not what may be called. */
  toolsets?: readonly string[];
  signal?: AbortSignal;
}

export function queryOf({ format, strict, toolsets }: ListOptions): string {
  const query = new URLSearchParams();
  if (format) query.set('format', format);
  if (strict) query.set('strict', 'true');
  if (toolsets?.length) query.set('toolsets', toolsets.join());
  return query.toString();
}
