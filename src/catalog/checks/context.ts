import type { JsonObject } from '../../base/json.js';
import type { SchemaObject } from '../../schema/schema.js';
import type { Validator } from '../../schema/validator.js';
import type { MethodName, MethodSettings } from '../config.js';
import type { Findings, Place } from '../diagnostics.js';
import type { Settings, Tool } from '../model.js';
import type { SchemaChecker } from './schemas.js';

/** What a tool's definition is checked against. */
export interface ToolContext {
  findings: Findings;
  schemas: SchemaChecker;
  methods: MethodChecks;
  /** Nothing if `toolc.yaml` could not be read, in which case names are not held against it. */
  settings: Settings | undefined;
  /** A tenant wrote the definition, so it may not read the server's environment. */
  isTenantDefined?: boolean;
}

/** What the execution methods, which the catalog does not know, add to the checks of a tool. */
export interface MethodChecks {
  /** Of a whole tool. */
  format: Validator;
  names: MethodName[];
  /** Checks a tool's method, if it has one, against its arguments and the project's connections. */
  check(tool: Partial<Tool> & Pick<Tool, 'input'>, place: Place, context: ToolContext): void;
  /** The fields that the catalog holds of a tool's method, if it has one. */
  compile(
    tool: Partial<Omit<Tool, 'bind' | 'examples'>>,
    place: Place,
    context: ToolContext,
  ): Partial<Tool> | undefined;
  /** Those fields, for a tool whose `pick` keeps a part of the result that `whole` describes. */
  whenPicked(compiled: Partial<Tool>, whole: SchemaObject): Partial<Tool>;
}

/** What they add to the checks of `toolc.yaml`. */
export interface SettingsChecks {
  /** Of the whole file. */
  format: Validator;
  /** The methods' own sections, as the catalog holds them. */
  compile(project: JsonObject): Partial<MethodSettings>;
}
