import { canonicalJson, getOwn, mapValues, type Path } from '../../catalog/json.js';
import type { Settings } from '../../catalog/model.js';
import { listOf } from '../../catalog/words.js';
import { connectionChanges } from './connection-changes.js';
import type { ChangeCode, Note } from './rules.js';
import { gained } from './tool-changes.js';

/** What changed in `toolc.yaml`. */
export function projectChanges(before: Settings, after: Settings): Note[] {
  const notes: Note[] = [];
  const add = (code: ChangeCode, path: Path, message: string) => notes.push({ code, path, message });

  for (const name of gained(Object.keys(after.toolsets), Object.keys(before.toolsets))) {
    add('toolset-removed', ['toolsets'], `The toolset ${name} is gone, so a list that names it is refused.`);
  }
  for (const [name, { privileged }] of Object.entries(after.scopes)) {
    const was = getOwn(before.scopes, name);
    if (was?.privileged && !privileged)
      add(
        'privileged-dropped',
        ['scopes', name],
        `The scope ${name} is no longer privileged, so a pattern can grant it.`,
      );
    if (was && !was.privileged && privileged)
      add('setting-changed', ['scopes', name], `The scope ${name} is now privileged.`);
  }
  const grants = (settings: Settings) => ({
    preset: mapValues(settings.presets, ({ scopes }) => scopes),
    role: settings.roles,
  });
  for (const kind of ['preset', 'role'] as const) {
    for (const [name, had] of Object.entries(grants(before)[kind])) {
      const has = getOwn(grants(after)[kind], name) ?? [];
      const [more, fewer] = [gained(had, has).sort(), gained(has, had).sort()];
      if (more.length > 0)
        add(`${kind}-widened`, [`${kind}s`, name], `The ${kind} ${name} gains ${listOf(more, 'and', more.length)}.`);
      if (fewer.length > 0)
        add('setting-changed', [`${kind}s`, name], `The ${kind} ${name} loses ${listOf(fewer, 'and')}.`);
    }
  }
  if (before.mcp.structuredContent !== after.mcp.structuredContent) {
    const [code, words] = after.mcp.structuredContent
      ? (['structured-content', 'now also'] as const)
      : (['setting-changed', 'no longer'] as const);
    add(code, ['mcp', 'structuredContent'], `Over MCP, results are ${words} sent unfenced, as structured content.`);
  }
  if (after.console && !before.console)
    add('console-set', ['console'], 'The console is now served, so people who sign in can run operator tools.');
  if (before.console && !after.console) add('setting-changed', ['console'], 'The console is no longer served.');
  const trusted = ({ oauth }: Settings) =>
    canonicalJson([oauth?.issuer ?? null, oauth?.audience ?? null, oauth?.claims ?? {}]);
  if (trusted(before) !== trusted(after))
    add('origin-changed', ['oauth'], 'Other tokens are now accepted: the issuer, the audience or a claim has changed.');
  for (const name of gained(before.oauth?.allowPrivileged, after.oauth?.allowPrivileged))
    add(
      'privileged-dropped',
      ['oauth', 'allowPrivileged'],
      `The issuer's tokens may now hold the privileged scope ${name}.`,
    );
  return [...notes, ...connectionChanges(before, after)];
}
