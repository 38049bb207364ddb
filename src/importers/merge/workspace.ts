import type { JsonObject } from '../../base/json.js';
import type { MethodChecks } from '../../catalog/checks/context.js';
import type { Finding } from '../../catalog/diagnostics.js';

/** A file that the project has already. */
export interface Existing {
  file: string;
  text: string;
  value: JsonObject;
}

/** Texts by their paths from the project's root. */
export type Texts = Map<string, string>;

/** The project as an import finds it, with what the earlier sources of the same run would write. */
export interface Workspace {
  readonly methods: MethodChecks;
  /** Every YAML and JSON file under `tools/`. */
  files(): string[];
  tools(): Existing[];
  text(file: string): string | undefined;
  /** Nothing if there is no such file. One that cannot be parsed ends the import. */
  read(file: string): Existing | undefined;
  /** The errors that the project would gain if `texts` were written. */
  errorsFrom(texts: Texts): Finding[];
}
