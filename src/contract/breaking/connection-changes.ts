import { getOwn, valueAt } from '../../base/json.js';
import { listOf, showPath } from '../../base/words.js';
import type { Api, Connections, MethodSettings, Provider, Setting } from '../../catalog/config.js';
import { METHODS } from '../../methods/registry.js';
import {
  always,
  differs,
  elsewhere,
  type Field,
  fieldChanges,
  gained,
  type Rule,
  type Rules,
  textOf,
} from './fields.js';
import { originOf } from './method-changes.js';
import type { ChangeCode, Note } from './rules.js';

type Connection = Pick<Api, 'baseUrl' | 'command' | 'auth' | 'shared'>;

const SHARED = 'shared with every organization';

const address: Rule<Pick<Api, 'baseUrl'>> = ({ before, after, path, note }) => {
  const [was, is] = [before.baseUrl, after.baseUrl].map(pathOf);
  const message = `${path[1]} is now reached under the path ${is}.`;
  return [is !== undefined && (was ?? '/') !== is && note('connection-changed', message)];
};

const credentials = always('connection-changed', 'so its tools may act with other rights');

/** What the stored connections cannot outlast. A change of address is told as such. */
function connectRequired({ before: { auth: was }, after: { auth: is }, path, note }: Field<Api>): Note | false {
  if (is?.type !== 'connection') return false;
  const isKept =
    was?.type === 'connection' &&
    (was.per ?? 'person') === (is.per ?? 'person') &&
    !differs([was.clientId, was.tokenUrl], [is.clientId, is.tokenUrl]) &&
    gained(was.scopes, is.scopes).length === 0;
  const again = was?.type === 'connection' ? ' again' : '';
  return (
    !isKept &&
    note('connect-required', `Each ${is.per ?? 'person'} must connect ${path[1]}${again} before its tools run.`)
  );
}

/** Names the entries that differ. Their values may be secret, so only the fingerprint has them. */
function entries(key: 'headers' | 'query' | 'cookies' | 'env'): Rule<Api> {
  return ({ before: { [key]: had }, after: { [key]: has }, path, note }) => {
    const names = Object.keys({ ...had, ...has }).filter((name) => differs(getOwn(had, name), getOwn(has, name)));
    const identity = textOf(names.sort().map((name) => [name, getOwn(has, name)]));
    const message = `${key === 'env' ? 'Its process' : 'Every request'} changes, as ${showPath(path)} differs in ${listOf(names, 'and')}.`;
    return [names.length > 0 && note('connection-changed', message, { identity })];
  };
}

const API: Rules<Api> = {
  baseUrl: address,
  command: elsewhere,
  env: entries('env'),
  auth: (field) => [...credentials(field), connectRequired(field)],
  headers: entries('headers'),
  query: entries('query'),
  cookies: entries('cookies'),
  bind({ before: { bind: had }, after: { bind: has }, path, catalogs, note }) {
    const [was, is] = [catalogs.before, catalogs.after].map(({ tools }) => tools.filter(({ api }) => api === path[1]));
    return Object.keys({ ...had, ...has }).map((name) => {
      const [from, to] = [getOwn(had, name), getOwn(has, name)];
      // A tool that has the binding tells of it. An organization's own tools are in no catalog.
      const isTold = (from ? was : is)?.some(({ bind }) => !differs(getOwn(bind, name)?.from, from ?? to));
      if (isTold || !differs(from, to)) return undefined;
      const message = `${path[1]} bound ${name} to ${textOf(from) || 'nothing'}, and now to ${textOf(to) || 'nothing'}.`;
      return note(!from ? 'behavior-changed' : to ? 'bind-changed' : 'bind-dropped', message);
    });
  },
  failsWhen: always('behavior-changed', 'so other replies count as refusals'),
  idempotencyHeader: always('behavior-changed', 'so the service may not know a retry for one'),
  protoDefinition: always('behavior-changed', 'so messages may be read differently'),
  shared: elsewhere,
};

const PROVIDER: Rules<Provider> = {
  baseUrl: address,
  apiKey: credentials,
  model: always('behavior-changed', 'so another model may answer'),
  maxTokensParameter: always('behavior-changed'),
  responseFormat: always('behavior-changed'),
  shared: elsewhere,
};

const METHOD_SETTINGS = Object.fromEntries(
  METHODS.map(({ name, settings }): [string, Rule<Connections>] => [
    name,
    (field) =>
      (settings?.grants ?? []).flatMap(({ code, words, items }) =>
        listChanges(field, code, (of) => (valueAt(of, [name]) ? items(valueAt(of, [name])) : undefined), words),
      ),
  ]),
);

/** The rules for the services and packages that tools can reach. */
export const CONNECTIONS: Rules<Connections> = {
  apis: (field) => connectionChanges(field, API, field.before.apis, field.after.apis),
  providers: (field) => connectionChanges(field, PROVIDER, field.before.providers, field.after.providers),
  databases: databaseChanges,
  egress: (field) => listChanges(field, 'egress-widened', (of) => of.egress?.allow, 'open to outbound requests'),
  ...(METHOD_SETTINGS as Rules<Pick<Connections, keyof MethodSettings>>),
};

function connectionChanges<Kind extends Connection>(
  field: Field<Connections>,
  rules: Rules<Kind>,
  before: Record<string, Kind> = {},
  after: Record<string, Kind> = {},
): Note[] {
  const notes = Object.entries(after).flatMap(([name, is]) => {
    const [was, path] = [getOwn(before, name), [...field.path, name]];
    if (!was) return [];
    const [went, goes] = [was, is].map(destinations);
    const moved = field.note('origin-changed', `${name} was reached at ${went}, and now at ${goes}.`, { path });
    return [...(went === goes ? [] : [moved]), ...fieldChanges(rules, [was, is], path, field.catalogs)];
  });
  const shared = (of: Connections) =>
    Object.entries(of === field.before ? before : after).flatMap(([name, it]) => (it.shared ? name : []));
  return [...notes, ...listChanges(field, 'shared-set', shared, SHARED)];
}

function databaseChanges({ before, after, path, note }: Field<Connections>): Note[] {
  return Object.entries(after.databases ?? {}).flatMap(([name, { url }]) => {
    const was = getOwn(before.databases, name)?.url;
    if (was === undefined || !differs(was, url)) return [];
    const [went, goes] = [was, url].map((it) => (typeof it === 'string' ? it : `$${it.env}`));
    return note('origin-changed', `${name} was reached at ${went}, and now at ${goes}.`, { path: [...path, name] });
  });
}

function listChanges(
  { before, after, note }: Field<Connections>,
  code: ChangeCode,
  list: (of: Connections) => string[] | undefined,
  words: string,
): Note[] {
  return [
    ...gained(list(before), list(after)).map((item) => note(code, `${item} is now ${words}.`)),
    ...gained(list(after), list(before)).map((item) => note('setting-changed', `${item} is no longer ${words}.`)),
  ];
}

/** Where a connection's credentials and the arguments of its tools are sent. */
function destinations({ baseUrl = '', command, auth }: Connection): string {
  if (command) return `the command ${JSON.stringify(command)}`;
  const ofAuth =
    auth?.type === 'connection'
      ? [auth.authorizationUrl, auth.tokenUrl]
      : auth?.type === 'oauth2'
        ? [auth.tokenUrl]
        : [];
  return [baseUrl, ...ofAuth].map(originOf).join(' and ');
}

/** An address from the environment is all origin. */
function pathOf(baseUrl: Setting | undefined): string | undefined {
  return typeof baseUrl === 'string' ? baseUrl.replace(/^\w+:\/\/[^/?#]*|\/+$/g, '') || '/' : undefined;
}
