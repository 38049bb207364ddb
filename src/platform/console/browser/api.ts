import { createContext, useContext, useEffect, useState } from 'react';
import type { Failed } from '../shapes.js';
import { createStore } from './store.js';

/** The server's answer to a request that failed, or else status 0. */
export class ApiError extends Error {
  readonly code: string;

  constructor(
    readonly status = 0,
    readonly body: Failed = { code: 'no_answer', message: 'The server did not answer.' },
  ) {
    super(body.message);
    this.code = body.code;
  }
}

interface Session {
  /** Whom the page was opened for. The server answers it for nobody else. */
  personId?: string;
  formToken?: string;
  hasEnded?: boolean;
  /** The name of whoever has signed in since, in another tab. */
  successor?: string;
}

export const session = createStore<Session>({});

/** The address of a path below the server's root. */
export const siteUrl = (path: string): string => new URL(`../../${path}`, import.meta.url).href;
export const apiUrl = (path: string): string => siteUrl(`console/api/${path}`);

/** Asks as whoever is signed in now. */
export async function request<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await fetch(apiUrl(path), init).catch(() => undefined);
  const body = await response?.json().catch(() => undefined);
  if (!response || body === undefined) throw new ApiError();
  if (response.ok) return body;
  if (response.status === 401) session.set({ hasEnded: true });
  // A proxy's own JSON says nothing of what became of the request.
  throw typeof body?.code === 'string' ? new ApiError(response.status, body) : new ApiError();
}

export function ask<T>(path: string, init?: RequestInit): Promise<T> {
  const { personId = '', formToken = '' } = session.get();
  return request(path, {
    ...init,
    headers: { ...init?.headers, 'x-console-person': personId, 'x-form-token': formToken },
  });
}

export const post = <T>(path: string, body: object = {}): Promise<T> =>
  ask(path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });

/** Rises when `toolc dev` has reloaded or the person has signed in again, so that all that is shown is asked for again. */
export const Reloads = createContext(0);

/** After these statuses, the data that was loaded before is still shown. */
export const TRANSIENT_STATUSES = [0, 401, 429, 503];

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
    const settle = ({ data, error }: Loaded<T>) =>
      asking.signal.aborted ||
      setLoaded((last) => ({
        path,
        error,
        data: error && last.path === path && TRANSIENT_STATUSES.includes(error.status) ? last.data : data,
      }));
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
