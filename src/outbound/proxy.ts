// HTTP_PROXY, HTTPS_PROXY and NO_PROXY. undici reads them too, but does not say whether a URL is proxied, which the guard and gRPC must know.

import ipaddr from 'ipaddr.js';
import { type Dispatcher, ProxyAgent } from 'undici/index.js';
import { portOf } from './addresses.js';
import { notSetUp } from './failures.js';

const variable = (name: string): string => (process.env[name] ?? process.env[name.toUpperCase()] ?? '').trim();

/** The environment is slow to read, so it is read once. */
const PROXIES = new Map([
  ['http:', variable('http_proxy')],
  ['https:', variable('https_proxy')],
]);
/** To a proxy, a loopback address would mean the proxy's own machine. */
const DIRECT = [
  'localhost',
  '127.0.0.0/8',
  '::1',
  ...variable('no_proxy')
    .toLowerCase()
    .split(/[,\s]+/),
];

/** The proxy that a request to `url` goes through, if there is one. */
export function proxyFor(url: URL): URL | undefined {
  const written = PROXIES.get(url.protocol);
  if (!written || DIRECT.some((entry) => covers(entry, url))) return undefined;
  const address = written.includes('://') ? written : `http://${written}`;
  // It may hold a password, so no message repeats it.
  if (!/^https?:/i.test(address) || !URL.canParse(address))
    throw notSetUp(`${url.protocol.slice(0, -1).toUpperCase()}_PROXY is not an http or https URL`);
  return new URL(address);
}

/** An entry is `*`, a range of addresses, or a host with its subdomains, on any port or on one. */
function covers(entry: string, url: URL): boolean {
  const bare = (host: string) => host.replace(/^\[|\]$|\.$/g, '');
  const host = bare(url.hostname);
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = ipaddr.isValid(host) ? ipaddr.parse(host) : undefined;
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, name = entry, only] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  const domain = bare(name.replace(/^\*?\./, ''));
  const isOnPort = only === undefined || only === portOf(url);
  return entry === '*' || (isOnPort && domain !== '' && `.${host}`.endsWith(`.${domain}`));
}

const agents = new Map<string, ProxyAgent>();

/**
 * Many proxies tunnel only to port 443, so plain HTTP is handed to them as a request. With `tunnels` it is not,
 * since a proxy would then look up the request's host for itself.
 */
export function proxyAgent(proxy: URL, tunnels: boolean): Dispatcher {
  const key = `${tunnels} ${proxy}`;
  const agent = agents.get(key) ?? new ProxyAgent({ uri: proxy.href, proxyTunnel: tunnels });
  agents.set(key, agent);
  return agent;
}
