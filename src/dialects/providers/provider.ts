import type { SchemaObject } from '../../schema/schema.js';
import type { Rules } from '../rules/rules.js';

/** A tool as one request shows it to a provider. */
export interface ListedTool {
  name: string;
  title?: string;
  description: string;
  schema: SchemaObject;
  isStrict: boolean;
  /** In a deferred list: the model is shown it only once the provider's search has found it. */
  isDeferred?: boolean;
  /** In a deferred list: inputs as a model would write them for `schema`. */
  examples?: unknown[];
}

/** A tool of a deferred list, with the item that `write` made of it. */
export interface WrittenTool {
  name: string;
  item: object;
  /** The first of its toolsets. */
  toolset?: { name: string; description?: string };
}

/** A list whose tools the provider itself searches, and loads when the model needs them. */
export interface DeferredForm {
  searchTool: object;
  /** Puts the items into groups, where the provider has them. */
  group?(tools: readonly WrittenTool[]): object[];
}

/** How one of a provider's APIs spells a tool. */
export interface ItemFormat {
  write(tool: ListedTool): object;
  /** Where an item has these, so that contract tests can read a served list. */
  paths: { name: string[]; schema: string[]; strict?: string[] };
  /** Other values of `format=` that ask for it. */
  aliases?: string[];
  /** With this it takes `defer=true`. */
  deferred?: DeferredForm;
}

/** All that toolc knows of a provider of models. Its name in `list.ts` is that of its dialect. */
export interface Provider {
  title: string;
  rules: Rules;
  /** With these it has a second dialect, and each of its formats a second export, named with `-strict`. */
  strictRules?: Rules;
  /** By the name that `format=`, `exports` and `toolc export` take. */
  formats: Record<string, ItemFormat>;
  /** MCP hosts pass it a tool's schema unchanged, so `check` holds the MCP export to its rules. */
  takesMcpSchemas?: boolean;
}
