import type { Findings } from '../diagnostics.js';
import type { Settings } from '../model.js';
import type { SchemaChecker } from './schemas.js';

/** What a tool's definition is checked against. */
export interface ToolContext {
  findings: Findings;
  schemas: SchemaChecker;
  /** Nothing if `toolc.yaml` could not be read, in which case names are not held against it. */
  settings: Settings | undefined;
  /** A tenant wrote the definition, so it may not read the server's environment. */
  isTenantDefined?: boolean;
}
