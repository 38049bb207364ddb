import { getOwn } from '../../base/json.js';
import { type Findings, type Place, within } from '../diagnostics.js';
import { type ScopeRule, type Settings, scopesIn } from '../model.js';

/** Holds the `scopes` of the definition at `place` to those that the project declares. */
export function checkScopes(rule: ScopeRule | undefined, place: Place, { scopes }: Settings, findings: Findings): void {
  const at = Array.isArray(rule) ? within(place, 'scopes') : within(place, 'scopes', 'anyOf');
  for (const [index, scope] of scopesIn(rule ?? []).entries())
    if (!getOwn(scopes, scope)) findings.report('unknown-scope', within(at, index), scope, Object.keys(scopes));
}
