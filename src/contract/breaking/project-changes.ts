import { getOwn, mapValues } from '../../base/json.js';
import { listOf } from '../../base/words.js';
import type { Catalog, OAuthSettings, Settings } from '../../catalog/model.js';
import { CONNECTIONS } from './connection-changes.js';
import {
  always,
  type Baseline,
  type Field,
  fieldChanges,
  gained,
  noEffect,
  type Rule,
  type Rules,
  textOf,
} from './fields.js';
import { resultLimitChanges } from './result-limit.js';
import type { Note } from './rules.js';

const MCP: Rules<Settings['mcp']> = {
  origins: ({ before, after, note }) => [
    ...gained(before.origins, after.origins).map((it) =>
      note('origin-changed', `Pages of ${it} may now call over MCP.`),
    ),
    ...gained(after.origins, before.origins).map((it) =>
      note('behavior-changed', `Pages of ${it} may no longer call over MCP.`),
    ),
  ],
  structuredContent: ({ after, note }) => [
    after.structuredContent
      ? note('structured-content', 'Over MCP, results are now also sent unfenced, as structured content.')
      : note('setting-changed', 'Over MCP, results are no longer sent unfenced, as structured content.'),
  ],
};

/** The three fields that say which tokens are taken give one finding between them. */
const otherTokens: Rule<OAuthSettings> = ({ before, after, note }) => {
  const [was, is] = [before, after].map(({ issuer, audience, claims = {} }) => textOf([issuer, audience, claims]));
  const message = 'Other tokens are now accepted: the issuer, the audience or a claim has changed.';
  return [was !== is && note('origin-changed', message, { path: ['oauth'], identity: is })];
};

const OAUTH: Rules<OAuthSettings> = {
  issuer: otherTokens,
  audience: otherTokens,
  claims: otherTokens,
  allowPrivileged: ({ before, after, note }) =>
    gained(before.allowPrivileged, after.allowPrivileged).map((name) =>
      note('privileged-dropped', `The issuer's tokens may now hold the privileged scope ${name}.`),
    ),
  rate: always('behavior-changed', 'so a token may make another number of calls'),
};

const AUDIT: Rules<Settings['audit']> = {
  retentionMs: ({ before, after, note }) => [
    after.retentionMs < before.retentionMs
      ? note('behavior-changed', 'The audit is now kept for less time.', { path: ['audit'] })
      : note('setting-changed', 'The audit is now kept longer.', { path: ['audit'] }),
  ],
  arguments: always('behavior-changed', 'so the audit records something else'),
};

const SETTINGS: Rules<Settings> = {
  ...CONNECTIONS,
  toolsets: ({ before, after, note }) =>
    gained(Object.keys(after.toolsets), Object.keys(before.toolsets)).map((name) =>
      note('toolset-removed', `The toolset ${name} is gone, so a list that names it is refused.`),
    ),
  scopes: ({ before, after, note }) =>
    Object.entries(after.scopes).map(([name, { privileged }]) => {
      const [was, path] = [getOwn(before.scopes, name), ['scopes', name]];
      if (!was || !was.privileged === !privileged) return undefined;
      return privileged
        ? note('setting-changed', `The scope ${name} is now privileged.`, { path })
        : note('privileged-dropped', `The scope ${name} is no longer privileged, so a pattern can grant it.`, { path });
    }),
  presets: (field) => grantChanges(field, 'preset', ({ presets }) => mapValues(presets, ({ scopes }) => scopes)),
  roles: (field) => grantChanges(field, 'role', ({ roles }) => roles),
  console: ({ before, after, note }) => [
    after.console && note('console-set', 'The console is now served, so people who sign in can run operator tools.'),
    before.console && note('setting-changed', 'The console is no longer served.'),
  ],
  mcp: ({ before, after, path, catalogs }) => fieldChanges(MCP, [before.mcp, after.mcp], path, catalogs),
  audit: ({ before, after, path, catalogs }) => fieldChanges(AUDIT, [before.audit, after.audit], path, catalogs),
  oauth: ({ before, after, path, catalogs }) =>
    fieldChanges(OAUTH, [before.oauth ?? {}, after.oauth ?? {}], path, catalogs),
  name: always('setting-changed'),
  exports: always('setting-changed'),
  mode: ({ before: { mode: was = 'all' }, after: { mode: is = 'all' }, note }) => [
    was !== is &&
      note('mode-changed', `The mode was ${was}, and is now ${is}, so a URL that names none lists other tools.`),
  ],
  instructions: always('description-changed', 'which may change what a model does'),
  maxResultChars: (field) => resultLimitChanges(field, field.before.maxResultChars, field.after.maxResultChars),
  build: noEffect,
  budget: noEffect,
  breaking: noEffect,
};

/** What changed in `toolc.yaml`. */
export function projectChanges(before: Baseline, after: Catalog): Note[] {
  return fieldChanges<Settings>(SETTINGS, [before, after], [], { before, after });
}

function grantChanges(
  { before, after, path: at, note }: Field<Settings>,
  kind: 'preset' | 'role',
  grants: (of: Settings) => Record<string, string[]>,
): (Note | false)[] {
  return Object.entries(grants(before)).flatMap(([name, had]) => {
    const [has, path] = [getOwn(grants(after), name), [...at, name]];
    const [more, fewer] = [gained(had, has).sort(), gained(has, had).sort()];
    return [
      more.length > 0 &&
        note(`${kind}-widened`, `The ${kind} ${name} gains ${listOf(more, 'and', more.length)}.`, { path }),
      fewer.length > 0 && note('setting-changed', `The ${kind} ${name} loses ${listOf(fewer, 'and')}.`, { path }),
    ];
  });
}
