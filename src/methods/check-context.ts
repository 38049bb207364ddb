import type { Api, Connections, Setting } from '../catalog/config.js';
import type { ToolClass } from '../catalog/model.js';
import type { Templates } from '../catalog/templates.js';
import type { SchemaObject } from '../schema/schema.js';

/** What a method's configuration is checked against. Whatever passes must run, and no field of it may be ignored. */
export interface MethodContext {
  templates: Templates;
  connections: Connections;
  api?: Api;
  toolClass?: ToolClass;
  /** The arguments that are required, bound or have a default. A call that a default would spoil still lacks it. */
  alwaysGiven: ReadonlySet<string>;
  /** Complains of each argument that no template has used so far. */
  mustUse(): void;
  /** Complains unless there is exactly one address: this whole URL, or the API's, which a relative one is added to. */
  needsEndpoint(endpoint: Setting | undefined): void;
}

export type MethodCheck<Config> = (config: Config, context: MethodContext) => void;

/** What a method's `check.ts` exports. */
export interface CheckModule<Config> {
  check: MethodCheck<Config>;
  /** The part of a tool's `output` that a `dataPath` gives, if that may be less than all of it. */
  bodyOf?(config: Config, output: SchemaObject | undefined): unknown;
  /** What is wrong with a `dataPath` that starts at this key. */
  refuseDataPath?(config: Config, key: string): [message: string, hint: string] | undefined;
  /** The configuration of a tool whose `pick` keeps a part of the result that `whole` describes. */
  whenPicked?(config: Config, whole: SchemaObject): Config;
}
