import type { Setting } from '../../catalog/config.js';
import type { SavedImport } from '../saved.js';
import type { ImportRecord } from './record.js';
import type { Workspace } from './workspace.js';

/** One source's import into one API. */
export interface Run {
  workspace: Workspace;
  /** It is brought up to date as the run ends. */
  record: ImportRecord;
  api: string;
  folder: string;
  /** As the record names it. */
  source: string;
  /** What is to be saved under the API. */
  imports: SavedImport[];
  /** Where calls go, unless an operation has an address of its own. An API that is a command has none. */
  baseUrl: Setting | undefined;
  /** Whether `baseUrl` is a person's, and replaces the one in `toolc.yaml`. */
  oneAddress: boolean;
  writes: boolean;
  /** Which of the chosen operations get a tool if they have none. */
  adds: 'none' | 'new' | 'all';
  overwrite: boolean;
  /** Whether an operation is to be left to another source of the API. */
  isForeign(id: string): boolean;
}
