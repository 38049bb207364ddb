import { type Findings, type Place, within } from '../catalog/diagnostics.js';
import { type Catalog, MANY_TOOLS, PROJECT_FILE, reachesModels, type Tool } from '../catalog/model.js';
import { shownInput } from '../dialects/abbreviate.js';
import type { ExportName } from '../dialects/formats.js';
import { EXPORTS } from '../dialects/formats.js';
import { DIALECTS, type Dialect, PROVIDERS } from '../dialects/providers/index.js';
import { violationsOf } from '../dialects/rules/violations.js';
import { Source } from '../dialects/source.js';
import type { ObjectForm } from '../schema/normal-form/shape.js';
import { offersOf } from './lists.js';
import { listedTools, META_TOOLS } from './modes.js';

const BEHIND_MCP_HOSTS = Object.values(PROVIDERS).filter((provider) => provider.takesMcpSchemas);

/** Says what each of a project's exports enforces only at run time, and what its provider would refuse. */
export function lintExports(catalog: Catalog, places: Map<string, Place>, findings: Findings): void {
  const tools = catalog.tools.filter(reachesModels);
  const inputOf = (tool: Tool) => within(places.get(tool.name) as Place, 'input');
  const dialects = new Set(catalog.exports.map((name) => EXPORTS[name as ExportName].dialect));

  lintList(catalog, dialects, places, findings);
  for (const dialect of dialects) {
    for (const { tool, subjects, notices } of offersOf(tools, catalog, dialect)) {
      if (notices.length > 0) findings.report('run-time-only', inputOf(tool), dialect, tool.name, subjects, notices);
    }
  }
  for (const tool of tools) {
    const schema = shownInput(tool.input, catalog.schemas);
    if (
      [...dialects].some((dialect) => DIALECTS[dialect].strict) &&
      needsUnnamedKeys(new Source(schema).normal.root, new Set())
    ) {
      findings.report('no-strict-call', inputOf(tool));
    }
    for (const { title, rules } of dialects.has('mcp') ? BEHIND_MCP_HOSTS : []) {
      const violations = violationsOf(schema, { ...rules, noBooleanSchemas: false });
      if (violations.length > 0) findings.report('provider-refuses', inputOf(tool), title, violations);
    }
  }
}

/** Of the list that is served where a URL names no mode. */
function lintList(catalog: Catalog, dialects: Set<Dialect>, places: Map<string, Place>, findings: Findings): void {
  const { mode = 'all' } = catalog;
  const tools = catalog.tools.filter(reachesModels);
  const { length } = listedTools(tools, catalog, mode);
  const exceeded = [...dialects].flatMap((dialect) => {
    const { mostTools = length } = DIALECTS[dialect];
    return length > mostTools ? { dialect, mostTools } : [];
  });
  for (const { dialect, mostTools } of exceeded)
    findings.report('too-many-tools', { file: PROJECT_FILE, path: ['exports'] }, dialect, length, mostTools, mode);
  if (exceeded.length === 0 && !catalog.mode && length > MANY_TOOLS)
    findings.report('many-tools', { file: PROJECT_FILE, path: [] }, length);

  for (const { name } of tools.filter((tool) => META_TOOLS[mode].some((it) => it.name === tool.name)))
    findings.report('meta-tool-clash', within(places.get(name) as Place, 'name'), name, mode);
}

/** Whether an object, or one that it must hold, needs more keys than the named ones that a strict wire offers. */
function needsUnnamedKeys(form: ObjectForm, seen: Set<ObjectForm>): boolean {
  if (seen.has(form)) return false;
  seen.add(form);
  const wantsMore = form.constraints.some(
    ([keyword, least]) => keyword === 'minProperties' && (least as number) > form.properties.size,
  );
  if (wantsMore && !form.others && !form.isClosed) return true;
  return [...form.properties.values()].some(({ isRequired, shape }) => {
    const isOnlyObjects =
      shape.objects.length > 0 && shape.scalars.length === 0 && shape.opaque.size === 0 && !shape.list && !shape.tuple;
    return isRequired && isOnlyObjects && shape.objects.every((inner) => needsUnnamedKeys(inner, seen));
  });
}
