import { Failure } from '../base/failures.js';
import type { Steps } from '../base/steps.js';
import { listOf, show } from '../base/words.js';
import { type Catalog, reachesModels, type Tool } from '../catalog/model.js';
import type { Caller } from './caller.js';
import { type Grant, gate, refuseLimits, type Surface } from './gate.js';

export interface Search {
  query: string;
  limit: number;
  toolsets: readonly string[];
}

export interface Found {
  /** The best first. */
  matches: Tool[];
  /** All that were searched. */
  tools: Tool[];
  /** With the organization's stored tools. */
  catalog: Catalog;
  catalogId: number;
}

export interface Searcher {
  /** Searches the tools that `listTools` gives, and runs `present` in slices. */
  find<T>(caller: Caller, search: Search, present: (found: Found) => Steps<T>): Promise<T | Failure>;
}

export function visibleTools(catalog: Catalog, caller: Grant, surface: Surface): Tool[] {
  return catalog.tools.filter((tool) => gate(caller, tool, surface) === undefined);
}

/** The tools that a model may call with this grant, narrowed to `toolsets` if any are named. */
export function listTools(catalog: Catalog, caller: Grant, toolsets: readonly string[]): Tool[] | Failure {
  const tools = visibleTools(catalog, caller, 'agent');
  const refusal = refuseLimits(caller) ?? refuseToolsets(catalog, toolsets, tools);
  if (refusal) return refusal;
  return toolsets.length === 0 ? tools : tools.filter((tool) => tool.toolsets.some((name) => toolsets.includes(name)));
}

/** A toolset that has only hidden tools is as unknown to a model as they are. */
function isKnown(catalog: Catalog, toolset: string): boolean {
  if (!Object.hasOwn(catalog.toolsets, toolset)) return false;
  const isMember = (tool: Tool) => tool.toolsets.includes(toolset);
  return catalog.tools.some((tool) => isMember(tool) && reachesModels(tool)) || !catalog.tools.some(isMember);
}

/** The refusal names only the toolsets that hold one of `shown`. */
export function refuseToolsets(
  catalog: Catalog,
  toolsets: readonly string[],
  shown: Tool[] = catalog.tools.filter(reachesModels),
): Failure | undefined {
  const unknown = toolsets.find((name) => !isKnown(catalog, name));
  if (unknown === undefined) return undefined;
  const held = new Set(shown.flatMap((tool) => tool.toolsets));
  const names = Object.keys(catalog.toolsets).filter((name) => held.has(name));
  const known = listOf(names, 'and', Number.POSITIVE_INFINITY);
  return new Failure('toolset_unknown', `There is no toolset ${show(unknown)}. The toolsets are: ${known || 'none'}.`);
}
