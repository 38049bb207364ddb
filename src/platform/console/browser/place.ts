import { useMemo, useSyncExternalStore } from 'react';

/** Where the person is. It is kept in the URL's fragment, which outlasts signing in: `#/tools/name?as=role:admin`. */
export interface Place {
  view: string;
  /** A tool, a resource, a prompt or an export. */
  name: string;
  /** Of the resource that a link leads to. */
  uri: string;
  as: string;
  search: string;
  toolset: string;
  /** Of an export. Empty for the project's. */
  mode: string;
}

function subscribe(onChange: () => void) {
  addEventListener('hashchange', onChange);
  return () => removeEventListener('hashchange', onChange);
}

function parse(fragment: string): Place {
  const [, view, name = '', rest] = /^#?\/?([\w-]*)\/?([\w-]*)[^?]*\??(.*)/.exec(fragment) ?? [];
  const query = new URLSearchParams(rest);
  const [as, search, toolset] = [query.get('as') ?? 'me', query.get('search') ?? '', query.get('toolset') ?? ''];
  return {
    view: view || 'tools',
    name,
    as,
    search,
    toolset,
    mode: query.get('mode') ?? '',
    uri: query.get('uri') ?? '',
  };
}

export function usePlace(): Place {
  const fragment = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parse(fragment), [fragment]);
}

export function hrefOf({ view, name, as, search, toolset, mode, uri }: Partial<Place>): string {
  const given = Object.entries({ as: as === 'me' ? '' : as, search, toolset, mode, uri }).filter(([, value]) => value);
  const query = String(new URLSearchParams(given as [string, string][]));
  return `#/${view}${name ? `/${name}` : ''}${query && `?${query}`}`;
}

/** Changes the place without a step in the history. */
export function adjust(change: Partial<Place>): void {
  history.replaceState(null, '', hrefOf({ ...parse(location.hash), ...change }));
  dispatchEvent(new Event('hashchange'));
}

export const asQuery = ({ as, mode }: Place): string => `?${new URLSearchParams(mode ? { as, mode } : { as })}`;
