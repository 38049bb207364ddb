import { count } from '../../base/words.js';
import { type ListMode, PROJECT_FILE } from '../../catalog/model.js';
import { type Budget, budgetOf } from '../../exports/budget.js';
import { annotation, junit } from '../ci-formats.js';
import type { ExitCode } from '../exit-code.js';
import { projectOrReport, type ToolChoice, toolsForModels } from '../project.js';
import { type ReportFormat, shownPath } from '../report.js';
import { projectRoot } from '../root.js';
import { table } from '../terminal.js';

interface Options extends ToolChoice {
  mode?: ListMode;
  format: ReportFormat;
}

export async function budget({ format, ...choice }: Options): Promise<ExitCode> {
  const root = projectRoot();
  const { catalog, sources } = await projectOrReport(root, { command: 'budget', format });
  if (!catalog) return 1;
  const spent = budgetOf(catalog, toolsForModels(catalog, choice), choice.mode);
  const most = catalog.budget?.tokens;
  const isOver = most !== undefined && spent.tokens > most;
  const total = `${count(spent.tools.length, 'tool')}, ${count(spent.tokens, 'token')}${most === undefined ? '' : ` of a budget of ${most}`} (${spent.tokenizer}, on the ${spent.export} export${spent.mode === 'all' ? '' : `, in the mode ${spent.mode}`}).`;
  const at = {
    ...sources.locate({ file: PROJECT_FILE, path: ['budget'] }),
    file: shownPath(root, PROJECT_FILE, format),
  };
  const limits = spent.limits.map(
    (it) => `${it.provider}: at most ${it.most} tools a request${it.fits ? '' : ', and these are more'}`,
  );

  const reports: Record<ReportFormat, () => string> = {
    text: () => `${tables(spent)}\n${[...limits, '', total].join('\n')}\n`,
    json: () => `${JSON.stringify({ ...spent, budget: most }, null, 2)}\n`,
    github: () => annotation(isOver ? 'error' : 'notice', at, 'budget', [total, ...limits].join('\n')),
    junit: () =>
      junit('toolc budget', [
        { group: 'toolc', name: 'tokens', failure: isOver ? total : undefined, detail: `${tables(spent)}\n${total}` },
      ]),
  };
  process.stdout.write(reports[format]());
  return isOver ? 1 : 0;
}

function tables({ tools, toolsets }: Budget): string {
  const ofTools = table([['TOOL', 'TOKENS'], ...tools.map(({ name, tokens }) => [name, String(tokens)])]);
  const ofToolsets = table([
    ['TOOLSET', 'TOOLS', 'TOKENS'],
    ...toolsets.map((it) => [it.name, String(it.tools), String(it.tokens)]),
  ]);
  return toolsets.length > 0 ? `${ofTools}\n${ofToolsets}` : ofTools;
}
