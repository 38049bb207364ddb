import { getOwn } from '../base/json.js';
import { globToRegExp } from '../base/wildcards.js';
import type { Scope, ScopeRule } from './model.js';

/** Scopes that every project has without declaring them. */
export const BUILT_IN_SCOPES: Record<string, Scope> = {
  METRICS: { description: "Read the server's metrics", privileged: true },
  TOOLS_READ: { description: "List the organization's tools" },
  TOOLS_WRITE: { description: "Create, change and delete the organization's tools", privileged: true },
  TOOLS_EXECUTE: { description: "Run the organization's own tools" },
  TOOLS_AUDIT: { description: "See every tool, and the organization's key names and calls", privileged: true },
};

export const CONNECT_SCOPE = 'CONNECTIONS_WRITE';

/** Likewise for a project that has an API with `per: organization`. */
export const CONNECTION_SCOPES: Record<string, Scope> = {
  [CONNECT_SCOPE]: { description: "Connect and disconnect the organization's accounts", privileged: true },
};

export function unprivileged(names: readonly string[], scopes: Record<string, Scope>): string[] {
  return names.filter((name) => getOwn(scopes, name) && !scopes[name]?.privileged);
}

/** The scopes that a name or a pattern with `*` stands for. A pattern never matches a privileged scope. */
export function matchScopes(pattern: string, scopes: Record<string, Scope>): string[] {
  if (!pattern.includes('*')) return getOwn(scopes, pattern) ? [pattern] : [];
  const expression = globToRegExp(pattern);
  return Object.keys(scopes).filter((name) => !scopes[name]?.privileged && expression.test(name));
}

/** Each set of scopes that is enough. */
export function sufficientSets(rule: ScopeRule): string[][] {
  return Array.isArray(rule) ? [rule] : rule.anyOf.map((scope) => [scope]);
}

/** Whether every credential that meets `a` meets `b`. */
export function implies(a: ScopeRule, b: ScopeRule): boolean {
  return sufficientSets(a).every((held) => sufficientSets(b).some((needed) => needed.every((it) => held.includes(it))));
}
