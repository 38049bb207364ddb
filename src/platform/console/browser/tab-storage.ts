// What outlasts a reload. It is kept for one tab and one person.

/** Servers that are mounted under different paths share an origin. */
const PREFIX = `toolc ${new URL('..', import.meta.url).pathname} `;

/** A browser may refuse storage altogether, or have no more room. */
function attempt<T>(work: (storage: Storage) => T): T | undefined {
  try {
    return work(sessionStorage);
  } catch {
    return undefined;
  }
}

export function recall<T>(name: string): T | undefined {
  return attempt((storage) => JSON.parse(storage.getItem(PREFIX + name) ?? ''));
}

/** Results give way when there is no room. What cannot be kept leaves no older value in its place. */
export function keep(name: string, value: unknown): void {
  const write = (storage: Storage) => {
    storage.removeItem(PREFIX + name);
    if (value !== undefined) storage.setItem(PREFIX + name, JSON.stringify(value));
    return true;
  };
  if (attempt(write)) return;
  forget('result ');
  attempt(write);
}

/** Drops all whose name starts so. */
export function forget(start = ''): void {
  attempt((storage) => {
    for (const key of Object.keys(storage)) if (key.startsWith(PREFIX + start)) storage.removeItem(key);
  });
}

export function keepFor(personId: string): void {
  if (recall('person') !== personId) forget();
  keep('person', personId);
}
