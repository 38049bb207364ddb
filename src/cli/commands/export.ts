import { SetupError } from '../../base/setup-error.js';
import { listOf } from '../../base/words.js';
import type { ListMode } from '../../catalog/model.js';
import { readableList } from '../../compiler/emit/json.js';
import { DEFERRED_FORMAT_NAMES, EXPORT_NAMES, EXPORTS, type ExportName } from '../../dialects/formats.js';
import { exportTools } from '../../exports/lists.js';
import { listedTools } from '../../exports/modes.js';
import type { ExitCode } from '../exit-code.js';
import { projectOrReport, type ToolChoice, toolsForModels } from '../project.js';
import { projectRoot } from '../root.js';

interface Options extends ToolChoice {
  name: ExportName;
  mode?: ListMode;
  defer?: boolean;
}

/** The project's `mode` is for served lists. Like the files in `generated/`, an export is whole unless it is asked not to be. */
export async function printExport({ name, mode = 'all', defer, ...choice }: Options): Promise<ExitCode> {
  const deferrable = EXPORT_NAMES.filter((it) => DEFERRED_FORMAT_NAMES.includes(EXPORTS[it].item));
  if (defer && !deferrable.includes(name))
    throw new SetupError(`${name} has no deferred form. Export ${listOf(deferrable, 'or')}, or use --mode search.`);
  if (defer && mode !== 'all')
    throw new SetupError(`--defer has the provider search the tools, and --mode ${mode} has toolc do so. Choose one.`);
  const { catalog } = await projectOrReport(projectRoot());
  if (!catalog) return 1;
  const tools = listedTools(toolsForModels(catalog, choice), catalog, mode);
  process.stdout.write(readableList(exportTools(tools, catalog, { ...EXPORTS[name], defer })).bytes);
  return 0;
}
