import { MODE_ADVICE } from '../../catalog/diagnostics.js';
import { MANY_TOOLS, reachesModels, type ToolClass } from '../../catalog/model.js';
import type { Plan } from '../../importers/merge/plan.js';
import { projectOf } from './source.js';
import type { StagedProject } from './workspace.js';

/** Suggests a mode where an import adds to a project that then has too many tools to list, and has chosen none. */
export function modeAdvice(workspace: StagedProject, plans: Plan[]): string[] {
  const added = plans.flatMap(({ settled }) => settled.flatMap(({ files }) => files.filter((it) => !it.existing)));
  if (added.length === 0 || projectOf(workspace).mode !== undefined) return [];
  // What was just written is not parsed again.
  const others = workspace.tools(new Set(added.map(({ file }) => file)));
  const { length } = [...added, ...others].filter(({ value }) => reachesModels({ class: value.class as ToolClass }));
  return length > MANY_TOOLS
    ? [`Models can now reach ${length} tools, which is more than ${MANY_TOOLS}. ${MODE_ADVICE}`]
    : [];
}
