import type { CallOptions } from './transport.js';

type ToolClass = 'read' | 'write' | 'send' | 'operator';

/** What the client reads of each entry in the generated `Tools`. */
export interface ToolTypes {
  class: ToolClass;
  arguments: unknown;
  output: unknown;
}

/** Stands in for `Tools` in a client without generated types. */
export type AnyTools = Record<string, { class: ToolClass; arguments: object; output: unknown }>;

/** What the `search` and `code` modes add to the tool surface. */
interface MetaTools {
  search_tools: { class: 'read'; arguments: { query: string; limit?: number }; output: unknown };
  call_read_tool: { class: 'read'; arguments: InnerCall; output: unknown };
  call_write_tool: { class: 'write'; arguments: InnerCall; output: unknown };
  run_code: { class: 'write'; arguments: { code: string }; output: unknown };
}

type InnerCall = { name: string; arguments: object; pick?: string[]; offset?: number };

/** The types of a name on the tool surface, where a project's own tool comes first. */
export type TypesOf<Tools extends Record<keyof Tools, ToolTypes>, Name> =
  Name extends NameOf<Tools, 'read' | 'write'> ? Tools[Name] : MetaTools[Name & MetaName];

export type MetaName = keyof MetaTools;

/** The names of the tools that may be of one of these classes. */
export type NameOf<Tools extends Record<keyof Tools, ToolTypes>, Class extends ToolClass> = {
  [Name in keyof Tools]: Tools[Name]['class'] & Class extends never ? never : Name;
}[keyof Tools] &
  string;

/** Arguments can be left out when none is required. */
export type CallParameters<Arguments, Options = CallOptions> =
  Record<never, never> extends Arguments ? [args?: Arguments, options?: Options] : [args: Arguments, options?: Options];

export type ContentBlock =
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource'; resource: { uri: string; mimeType: string } & ({ text: string } | { blob: string }) }
  | { type: 'resource_link'; uri: string; name: string; mimeType?: string; size?: number };

/** What the tool surface answers. */
export interface CallResult<Output = unknown> {
  name: string;
  result: Output;
  /** The result as a model should be given it: fenced, unless the tool is trusted. */
  result_text: string;
  untrusted: boolean;
  /** Images, audio and resources that the handler sent along. */
  content?: ContentBlock[];
}
