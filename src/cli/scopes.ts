import { getOwn } from '../base/json.js';
import { SetupError } from '../base/setup-error.js';
import { show, suggest } from '../base/words.js';
import type { Settings } from '../catalog/model.js';
import { matchScopes } from '../catalog/scopes.js';

export interface ScopeChoice {
  scopes?: string[];
  preset?: string;
}

/** The scopes that `--scopes` or `--preset` stands for; nothing if neither was given. */
export function chosenScopes(settings: Settings, { scopes, preset }: ScopeChoice): string[] | undefined {
  if (preset !== undefined) {
    const found =
      getOwn(settings.presets, preset) ?? Object.values(settings.presets).find(({ title }) => title === preset);
    if (!found)
      throw new SetupError(`There is no preset ${show(preset)}. ${suggest(preset, Object.keys(settings.presets))}`);
    return found.scopes;
  }
  const matched = scopes?.flatMap((pattern) => {
    const matches = matchScopes(pattern, settings.scopes);
    if (matches.length > 0) return matches;
    if (pattern.includes('*'))
      throw new SetupError(`${show(pattern)} matches no scope. A privileged scope must be named in full.`);
    throw new SetupError(`There is no scope ${show(pattern)}. ${suggest(pattern, Object.keys(settings.scopes))}`);
  });
  return matched && [...new Set(matched)];
}
