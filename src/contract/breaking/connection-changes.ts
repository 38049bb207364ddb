import { getOwn, type Path } from '../../catalog/json.js';
import type { Api, Connections, Provider } from '../../catalog/methods/config.js';
import type { ChangeCode, Note } from './rules.js';
import { gained, originOf } from './tool-changes.js';

/** Where a connection's credentials and the arguments of its tools are sent. */
function destinations({ baseUrl, auth }: Provider & Pick<Api, 'auth'>): string {
  return [baseUrl, ...(auth?.type === 'oauth2' ? [auth.tokenUrl] : [])].map(originOf).join(' and ');
}

/** What changed in the services and packages that tools can reach. */
export function connectionChanges(before: Connections, after: Connections): Note[] {
  const notes: Note[] = [];
  const add = (code: ChangeCode, path: Path, message: string) => notes.push({ code, path, message });
  const compare = (code: ChangeCode, path: Path, list: (of: Connections) => string[] | undefined, words: string) => {
    for (const item of gained(list(before), list(after))) add(code, path, `${item} is now ${words}.`);
    for (const item of gained(list(after), list(before)))
      add('setting-changed', path, `${item} is no longer ${words}.`);
  };
  const SHARED = 'shared with every organization';

  for (const section of ['apis', 'providers'] as const) {
    for (const [name, now] of Object.entries<Provider>(after[section] ?? {})) {
      const was = getOwn<Provider>(before[section], name);
      if (was && destinations(was) !== destinations(now))
        add(
          'origin-changed',
          [section, name],
          `${name} was reached at ${destinations(was)}, and now at ${destinations(now)}.`,
        );
    }
    const shared = (of: Connections) =>
      Object.entries<Provider>(of[section] ?? {}).flatMap(([name, it]) => (it.shared ? name : []));
    compare('shared-set', [section], shared, SHARED);
  }
  compare('egress-widened', ['egress'], (of) => of.egress?.allow, 'open to outbound requests');
  compare(
    'package-allowed',
    ['sdk'],
    (of) => of.sdk?.packages.map(({ name }) => name),
    'a package that tools may call',
  );
  compare('shared-set', ['sdk'], (of) => of.sdk?.packages.flatMap(({ name, shared }) => (shared ? name : [])), SHARED);
  return notes;
}
