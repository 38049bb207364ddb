import type { Rules } from '../rules/rules.js';
import * as listed from './list.js';
import type { Provider } from './provider.js';

type Listed = typeof listed;
type ProviderName = keyof Listed;
/** `Name`, and its strict form if the provider `Of` has one. */
type WithStrict<Of extends ProviderName, Name> = Listed[Of] extends { strictRules: Rules }
  ? Name | `${Name & string}-strict`
  : Name;

/** In `mcp`, a schema stays as it was written. */
export type Dialect = { [Name in ProviderName]: WithStrict<Name, Name> }[ProviderName] | 'mcp';
export type ProviderExport = { [Name in ProviderName]: WithStrict<Name, keyof Listed[Name]['formats']> }[ProviderName];

export const PROVIDERS: Record<string, Provider> = listed;

/** A provider's rules by what they add to a name. */
export function rulesBySuffix({ rules, strictRules }: Provider): [suffix: string, rules: Rules][] {
  return Object.entries({ '': rules, ...(strictRules && { '-strict': strictRules }) });
}

export const DIALECTS = Object.fromEntries([
  ...Object.entries(PROVIDERS).flatMap(([name, provider]) =>
    rulesBySuffix(provider).map(([suffix, rules]) => [name + suffix, rules]),
  ),
  ['mcp', {}],
]) as Record<Dialect, Rules>;

/** For each provider, the dialect that takes the most work to write. */
export const STRICTEST_DIALECTS = Object.entries(PROVIDERS).map(
  ([name, { strictRules }]) => (strictRules ? `${name}-strict` : name) as Dialect,
);

export function refusesKey(rules: Rules, key: string): boolean {
  return rules.key?.test(key) === false;
}
