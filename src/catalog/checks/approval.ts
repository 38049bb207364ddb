// The keys that put a person, or a limit, between a caller and a tool.
import { getOwn } from '../../base/json.js';
import { listOf, parseDuration, show } from '../../base/words.js';
import { type Place, within } from '../diagnostics.js';
import { MAX_NAME_LENGTH, type Proposing, type Rate, reachesModels, scopesIn, type Tool } from '../model.js';
import { covers } from '../pick.js';
import { proposerName } from '../proposals.js';
import { implies } from '../scopes.js';
import type { ToolContext } from './context.js';
import { checkPaths } from './pick.js';

const MAX_WINDOW_MS = 30 * 86_400_000;

type Proposed = Partial<Pick<Tool, 'name' | 'class' | 'scopes' | 'output' | 'pick'>>;

/** `tool.output` is the schema of what `tool.pick` leaves. */
export function compilePropose(
  { scopes, returns }: Proposing,
  tool: Proposed,
  toolPlace: Place,
  context: ToolContext,
): Proposing {
  const { findings, settings } = context;
  const place = within(toolPlace, 'propose');
  if (tool.class && reachesModels({ class: tool.class })) findings.report('needless-propose', place, tool.class);
  const derived = proposerName(tool.name ?? '');
  if (derived.length > MAX_NAME_LENGTH)
    findings.report('derived-name-too-long', within(toolPlace, 'name'), derived, MAX_NAME_LENGTH);

  for (const [index, scope] of scopesIn(scopes).entries()) {
    const at = within(place, 'scopes', ...(Array.isArray(scopes) ? [] : ['anyOf']), index);
    const declared = getOwn(settings?.scopes, scope);
    if (settings && !declared) findings.report('unknown-scope', at, scope, Object.keys(settings.scopes));
    if (declared?.privileged) findings.report('privileged-propose', at, scope);
  }
  const needed = tool.scopes;
  if (settings && needed && !Object.values(settings.roles).some((held) => implies(held, needed)))
    findings.report('no-approver', place, listOf(scopesIn(needed), Array.isArray(needed) ? 'and' : 'or'));

  const paths = returns && checkPaths(returns, tool.output, within(place, 'returns'), context);
  // An output schema would have shown this.
  for (const [index, path] of (paths ?? []).entries()) {
    if (tool.pick?.every((kept) => !covers(kept, path) && !covers(path, kept))) {
      const hint = 'Add it to "pick", or take it out of "returns".';
      findings.report('invalid-pick', within(place, 'returns', index), path, '"pick" does not keep it', hint);
    }
  }
  return { scopes, returns: paths };
}

/** `10/h`, or `5/10m`. The format has checked its spelling. */
export function compileRate(written: string, tool: Place, { findings }: ToolContext): Rate {
  const [calls, window] = written.split('/').map((it) => it.trim()) as [string, string];
  const windowMs = parseDuration(/^\d/.test(window) ? window : `1${window}`) as number;
  if (windowMs > MAX_WINDOW_MS) {
    const message = `The rate ${show(written)} counts over more than 30 days.`;
    findings.report('invalid-value', within(tool, 'rate'), message, 'Allow fewer calls in a shorter time.');
  }
  return { calls: Number(calls), windowMs };
}
