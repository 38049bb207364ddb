// The types of calls that code makes, which a project's generated types fill in.
import type { ToolClass } from '../catalog/model.js';

/** The classes that a handler of each class may call. */
export const CALLABLE = {
  read: ['read'],
  write: ['read', 'write'],
  send: ['read', 'write', 'send'],
  operator: ['read', 'write', 'operator'],
} as const satisfies Record<ToolClass, readonly ToolClass[]>;

/** Those of a project's `Tools` that a handler of this class may call. */
export type CallableBy<Tools, Class extends ToolClass> = {
  [Name in keyof Tools as Tools[Name] extends { class: (typeof CALLABLE)[Class][number] } ? Name : never]: Tools[Name];
};

export type OutputOf<Tool> = Tool extends { output: infer Output } ? Output : never;

/** A tool's arguments, which may be left out if it needs none, and what follows them. */
export type ArgumentsOf<Tool, Rest extends unknown[] = []> = Tool extends { arguments: infer Arguments }
  ? Record<never, never> extends Arguments
    ? [args?: Arguments, ...Rest]
    : [args: Arguments, ...Rest]
  : never;

/** Whom `callTool` calls as, and with what. */
export interface CallToolOptions<Scope = string, Services = unknown> {
  /** All of the project's by default. */
  scopes?: readonly Scope[];
  /** `default` by default. */
  org?: string;
  subject?: string;
  claims?: Record<string, unknown>;
  /** With these, `tools/_setup.ts` is not loaded. */
  services?: Partial<Services>;
  /** Runs a tool that has `confirm` as if a person had approved the call. */
  confirmed?: boolean;
  /** `source` of `generated/server.ts`. Handlers are then loaded by the test runner, and share its modules and mocks. */
  source?: { catalog: unknown; handlers: Record<string, () => Promise<unknown>> };
}

export type CallToolOf<Tools, Scope, Services> = <Name extends keyof Tools & string>(
  name: Name,
  ...rest: ArgumentsOf<Tools[Name], [options?: CallToolOptions<Scope, Services>]>
) => Promise<OutputOf<Tools[Name]>>;

/** A project's generated types add its signature. Signatures merge, so one program may hold several projects. */
// biome-ignore lint/suspicious/noEmptyInterface: it is there to be merged with
export interface CallTool {}
