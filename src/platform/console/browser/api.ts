import { createContext, useContext, useEffect, useState } from 'react';

/** The server's answer to a request that failed, or else status 0. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status = 0,
    readonly code = 'no_answer',
    readonly confirmUrl?: string,
  ) {
    super(message);
  }
}

export const apiUrl = (path: string): string => new URL(`../api/${path}`, import.meta.url).href;

export async function ask<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await fetch(apiUrl(path), init).catch(() => undefined);
  const body = await response?.json().catch(() => undefined);
  if (!response || body === undefined) throw new ApiError('The server did not answer.');
  if (!response.ok) throw new ApiError(body.message, response.status, body.code, body.confirm_url);
  return body;
}

/** Rises when `toolc dev` has reloaded, so that all that is shown is asked for again. */
export const Reloads = createContext(0);

export interface Loaded<T> {
  data?: T;
  error?: ApiError;
}

/** The answer for `path`, unless that is empty. When it is asked for again, as it is whenever `turn` changes, the last stays meanwhile. */
export function useApi<T>(path: string, turn = 0): Loaded<T> {
  const reloads = useContext(Reloads);
  const [loaded, setLoaded] = useState<Loaded<T> & { path?: string }>({});
  useEffect(() => {
    if (!path) return;
    const asking = new AbortController();
    const settle = (outcome: Loaded<T>) => asking.signal.aborted || setLoaded({ path, ...outcome });
    ask<T>(path, { signal: asking.signal }).then(
      (data) => settle({ data }),
      (error) => settle({ error }),
    );
    return () => asking.abort();
  }, [path, reloads, turn]);
  return loaded.path === path ? loaded : {};
}

/** Runs `work` at intervals, while the page can be seen. */
export function usePolling(ms: number, work: () => void): void {
  useEffect(() => {
    const timer = setInterval(() => document.hidden || work(), ms);
    return () => clearInterval(timer);
  }, [ms, work]);
}
