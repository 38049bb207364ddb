import type { Api, Connections } from './config.js';

/** Whether the API's token depends on who is calling. */
export function actsAsCaller(api: Pick<Api, 'auth'> | undefined): boolean {
  return api?.auth?.type === 'connection' || api?.auth?.type === 'caller';
}

/** Whether there is any API that people connect an account at. */
export function hasConnections({ apis = {} }: Pick<Connections, 'apis'>): boolean {
  return Object.values(apis).some((api) => api.auth?.type === 'connection');
}

/** The headers (in lower case), query parameters and cookies that an API adds to every request. */
export function namesSetBy({ auth, headers = {}, query = {}, cookies = {} }: Partial<Api>) {
  const key = auth?.type === 'apiKey' && auth.in === 'query' ? [auth.name] : [];
  const ofAuth = !auth || key.length > 0 ? [] : [auth.type === 'apiKey' ? auth.name : 'authorization'];
  return {
    header: [...Object.keys(headers), ...ofAuth].map((name) => name.toLowerCase()),
    query: [...Object.keys(query), ...key],
    cookie: Object.keys(cookies),
  };
}
