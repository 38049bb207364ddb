// A handler may use any of its caller's scopes, so a task's result may hold more than its tool's own scopes allow.
import { getOwn } from '../../base/json.js';
import type { Tool } from '../../catalog/model.js';
import type { Caller } from '../caller.js';
import { refuseScopes } from '../gate.js';
import { boundClaims, digest } from '../keyed-call.js';

/** The caller's permissions when they started a task. */
export interface Permissions extends Pick<Caller, 'limits'> {
  scopes: string[];
  /** A hash of the claims that the tool's arguments are bound to. */
  claims: string;
}

export function permissionsOf(caller: Caller, tool: Tool): Permissions {
  return { scopes: [...caller.scopes], limits: caller.limits, claims: digest(boundClaims(tool, caller)) };
}

export function stillHolds(caller: Caller, tool: Tool, earlier: Permissions): boolean {
  const now = permissionsOf(caller, tool);
  const isAsWide = ([resource, ids]: [string, readonly string[]]) =>
    getOwn(earlier.limits, resource)?.every((id) => ids.includes(id));
  return (
    now.claims === earlier.claims && !refuseScopes(caller, earlier.scopes) && Object.entries(now.limits).every(isAsWide)
  );
}
