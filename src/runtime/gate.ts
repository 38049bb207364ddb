import { Failure } from '../base/failures.js';
import { listOf } from '../base/words.js';
import { reachesModels, type ScopeRule, type Tool } from '../catalog/model.js';
import type { Caller } from './caller.js';

/**
 * A model's calls arrive on `agent` and `mcp`, an application's own on `actions`, and a person's on `console`.
 * No request arrives on `approval`: toolc makes those calls itself, of proposals that a person has approved.
 */
export type Surface = 'agent' | 'mcp' | 'actions' | 'console' | 'approval';

export type Grant = Pick<Caller, 'scopes' | 'limits' | 'canSend'>;

/** What the gate reads of a tool. */
type Gated = Pick<Tool, 'class' | 'scopes' | 'propose' | 'appliesLimits'>;

/** It does not repeat the name, so that the answers for a hidden tool and for an unknown one are the same bytes. */
const notFound = () => new Failure('not_found', 'There is no such tool.');
const [NOT_FOUND, OPERATOR, SEND] = [notFound(), notFound(), notFound()];

const HIDDEN_REASONS = new WeakMap([
  [OPERATOR, 'An operator tool runs only in the console, for a signed-in person.'],
  [SEND, 'A send tool runs only on /v1/actions, with a key that has its scopes and can send.'],
]);

/** Why `caller` may not see or run `tool` on `surface`; nothing if it may. Every list and every call asks here. */
export function gate(caller: Grant, tool: Gated | undefined, surface: Surface): Failure | undefined {
  if (surface !== 'actions') {
    if (surface === 'approval') return tool?.propose ? refuseScopes(caller, tool.scopes) : hide(tool);
    if (surface === 'console' && tool?.class === 'operator')
      return refuseLimits(caller) ?? asNotFound(refuseScopes(caller, tool.scopes));
    return refuseLimits(caller) ?? (tool && reachesModels(tool) ? refuseScopes(caller, tool.scopes) : hide(tool));
  }
  if (tool === undefined || tool.class === 'operator') return hide(tool);
  const missingScopes = refuseScopes(caller, tool.scopes);
  if (tool.class === 'send' && (!caller.canSend || missingScopes)) return hide(tool);
  return refuseLimits(caller, tool.appliesLimits) ?? missingScopes;
}

/** Whether a person or a key is shown all of the catalog, and of what the organization does. */
export function seesEverything(caller: Grant): boolean {
  return caller.scopes.includes('TOOLS_AUDIT');
}

/** Whether a caller may create and change its organization's stored tools, and so see how any tool is configured. */
export function managesTools(caller: Grant): boolean {
  return caller.scopes.includes('TOOLS_WRITE');
}

/** Whether the console or the Tools API may describe `tool` to `caller`. To run it is still for `gate` to allow. */
export function isShown(
  caller: Grant,
  tool: Pick<Tool, 'class' | 'scopes'> & { isStored?: boolean },
  where: 'console' | 'tools-api',
): boolean {
  if (seesEverything(caller)) return true;
  if (where === 'console') return !refuseScopes(caller, tool.scopes);
  if (tool.isStored && managesTools(caller)) return true;
  // A key without a privileged scope may be a model's.
  if (!reachesModels(tool) && !managesTools(caller)) return false;
  // TOOLS_READ is to list the tools that TOOLS_EXECUTE runs.
  return !refuseScopes({ ...caller, scopes: [...caller.scopes, 'TOOLS_EXECUTE'] }, tool.scopes);
}

function asNotFound(refusal: Failure | undefined): Failure | undefined {
  if (!refusal) return undefined;
  const disguised = notFound();
  HIDDEN_REASONS.set(disguised, refusal.message);
  return disguised;
}

function hide(tool: Gated | undefined): Failure {
  return tool === undefined ? NOT_FOUND : tool.class === 'send' ? SEND : OPERATOR;
}

/** The reason for one of the gate's refusals, including what it hides from the caller. It is for people, in the console and the audit. */
export function explain(refusal: Failure): string {
  return HIDDEN_REASONS.get(refusal) ?? refusal.message;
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
