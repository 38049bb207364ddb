import { readableList } from '../../compiler/emit/json.js';
import { EXPORTS, type ExportName } from '../../dialects/formats.js';
import { exportTools } from '../../exports/lists.js';
import type { ExitCode } from '../exit-code.js';
import { projectOrReport, toolsForModels } from '../project.js';
import { projectRoot } from '../root.js';

interface Options {
  name: ExportName;
  toolsets?: string[];
  preset?: string;
}

export async function printExport({ name, ...choice }: Options): Promise<ExitCode> {
  const { catalog } = await projectOrReport(projectRoot());
  if (!catalog) return 1;
  process.stdout.write(readableList(exportTools(toolsForModels(catalog, choice), catalog, EXPORTS[name])));
  return 0;
}
