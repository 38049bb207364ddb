import type { Api } from './config.js';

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
