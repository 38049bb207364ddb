import { Failure } from '../../catalog/failures.js';
import type { ExportName } from '../../catalog/model.js';
import { SetupError } from '../../catalog/setup-error.js';
import { EXPORTS, exportTools } from '../../dialects/exports.js';
import { listTools } from '../../runtime/listing.js';
import type { ExitCode } from '../exit-code.js';
import { catalogOrReport, chosenScopes, projectRoot } from '../project.js';

interface Options {
  name: ExportName;
  toolsets?: string[];
  preset?: string;
}

export async function printExport({ name, toolsets = [], preset }: Options): Promise<ExitCode> {
  const catalog = catalogOrReport(projectRoot());
  if (!catalog) return 1;
  const scopes = chosenScopes(catalog, { preset }) ?? Object.keys(catalog.scopes);
  const tools = listTools(catalog, { scopes, limits: {}, canSend: false }, toolsets);
  if (tools instanceof Failure) throw new SetupError(tools.message);
  console.log(JSON.stringify(exportTools(tools, catalog, EXPORTS[name]), null, 2));
  return 0;
}
