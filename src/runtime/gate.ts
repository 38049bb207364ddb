import { Failure } from '../catalog/failures.js';
import { reachesModels, type ScopeRule, type Tool } from '../catalog/model.js';
import { listOf } from '../catalog/words.js';
import type { Caller } from './caller.js';

/** A model's calls arrive on `agent` and `mcp`, and those of an application's own code on `actions`. */
export type Surface = 'agent' | 'mcp' | 'actions';

export type Grant = Pick<Caller, 'scopes' | 'limits' | 'canSend'>;

/** It does not repeat the name, so that the answers for a hidden tool and for an unknown one are the same bytes. */
const NOT_FOUND = new Failure('not_found', 'There is no such tool.');

/** Why `caller` may not see or run `tool` on `surface`; nothing if it may. Every list and every call asks here. */
export function gate(caller: Grant, tool: Tool | undefined, surface: Surface): Failure | undefined {
  if (surface !== 'actions') {
    return refuseLimits(caller) ?? (tool && reachesModels(tool) ? refuseScopes(caller, tool.scopes) : NOT_FOUND);
  }
  if (tool === undefined || tool.class === 'operator') return NOT_FOUND;
  const missingScopes = refuseScopes(caller, tool.scopes);
  if (tool.class === 'send' && (!caller.canSend || missingScopes)) return NOT_FOUND;
  return refuseLimits(caller, tool.appliesLimits) ?? missingScopes;
}

/** A key that is confined to some resources works only with a tool that honours each of its limits. */
export function refuseLimits(caller: Grant, honoured?: readonly string[]): Failure | undefined {
  for (const resource in caller.limits) {
    if (honoured?.includes(resource)) continue;
    return new Failure(
      `api_key_${resource}_limited`,
      `This key is limited by ${resource}. It works only on /v1/actions, with tools that apply that limit.`,
    );
  }
  return undefined;
}

export function refuseScopes(caller: Grant, rule: ScopeRule): Failure | undefined {
  const holds = (scope: string) => caller.scopes.includes(scope);
  if (Array.isArray(rule) ? rule.every(holds) : rule.anyOf.some(holds)) return undefined;
  if (!Array.isArray(rule))
    return new Failure('forbidden', `This needs one of the scopes ${listOf(rule.anyOf, 'or')}.`, { needs: rule });
  const missing = rule.filter((scope) => !holds(scope));
  return new Failure('forbidden', `This needs the scope${missing.length > 1 ? 's' : ''} ${listOf(missing, 'and')}.`, {
    needs: rule,
  });
}
