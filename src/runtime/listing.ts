import { Failure } from '../catalog/failures.js';
import type { Catalog, Tool } from '../catalog/model.js';
import { listOf, show } from '../catalog/words.js';
import { type Grant, gate, refuseLimits, type Surface } from './gate.js';

export function visibleTools(catalog: Catalog, caller: Grant, surface: Surface): Tool[] {
  return catalog.tools.filter((tool) => gate(caller, tool, surface) === undefined);
}

/** The tools that a model may call with this grant, narrowed to `toolsets` if any are named. */
export function listTools(catalog: Catalog, caller: Grant, toolsets: readonly string[]): Tool[] | Failure {
  const refusal = refuseLimits(caller) ?? refuseToolsets(catalog, toolsets);
  if (refusal) return refusal;
  const tools = visibleTools(catalog, caller, 'agent');
  return toolsets.length === 0 ? tools : tools.filter((tool) => tool.toolsets.some((name) => toolsets.includes(name)));
}

export function refuseToolsets(catalog: Catalog, toolsets: readonly string[]): Failure | undefined {
  const unknown = toolsets.find((name) => !Object.hasOwn(catalog.toolsets, name));
  if (unknown === undefined) return undefined;
  const known = listOf(Object.keys(catalog.toolsets), 'and', Number.POSITIVE_INFINITY);
  return new Failure('toolset_unknown', `There is no toolset ${show(unknown)}. The toolsets are: ${known || 'none'}.`);
}
