import { SetupError } from '../../base/setup-error.js';
import { atOnce } from '../../base/steps.js';
import { shorten, show } from '../../base/words.js';
import { EXPORTS } from '../../dialects/formats.js';
import { exportTools } from '../../exports/lists.js';
import { indexInSteps } from '../../search/index.js';
import { DEFAULT_LIMIT, MAX_LIMIT } from '../../search/limits.js';
import type { ExitCode } from '../exit-code.js';
import { projectOrReport, type ToolChoice, toolsForModels } from '../project.js';
import { projectRoot } from '../root.js';
import { table } from '../terminal.js';

interface Options extends ToolChoice {
  words?: string[];
  limit?: string;
  json?: boolean;
  format?: 'text' | 'json';
}

const MAX_SUMMARY_LENGTH = 80;

export async function search({ words = [], limit, json, format, ...choice }: Options): Promise<ExitCode> {
  const query = words.join(' ').trim();
  if (!query) throw new SetupError('Give some words to search for, such as: toolc search refund a payment');
  const most = Number(limit ?? DEFAULT_LIMIT);
  if (!Number.isInteger(most) || most < 1 || most > MAX_LIMIT)
    throw new SetupError(`--limit takes a whole number from 1 to ${MAX_LIMIT}, and not ${show(limit)}.`);
  const { catalog } = await projectOrReport(projectRoot());
  if (!catalog) return 1;

  const index = atOnce(indexInSteps(toolsForModels(catalog, choice), catalog));
  const found = index.search(query, most);
  const rows = found.map((tool) => [
    tool.name,
    tool.class,
    shorten(tool.description.replace(/\s+/g, ' '), MAX_SUMMARY_LENGTH),
  ]);
  if (json || format === 'json')
    console.log(JSON.stringify([...exportTools(found, catalog, EXPORTS.ayinbox)], null, 2));
  else if (found.length > 0) process.stdout.write(table([['TOOL', 'CLASS', 'DESCRIPTION'], ...rows]));
  if (found.length === 0) console.error(`No tool matches ${show(query)}. Try other words, or give a tool "keywords".`);
  return 0;
}
