import ipaddr from 'ipaddr.js';

/** Whether an IP address is one of the public internet's, judged by its bytes and not by how it is spelt. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  // An IPv4 address inside an IPv6 one is judged as IPv4. Every other way to embed one has a range of its own.
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(ipaddr.parse('2000::'), 3));
}

export const portOf = ({ port, protocol }: URL): string => port || (protocol === 'https:' ? '443' : '80');

/** Whether one of `egress.allow`'s entries, each `host` or `host:port`, names this URL's. */
export function isAllowed(url: URL, entries: readonly string[]): boolean {
  const port = portOf(url);
  return entries.some((entry) => [url.hostname, `${url.hostname}:${port}`].includes(entry.toLowerCase()));
}
