/** The parameters that are kept keep their spelling, which a signature may cover. */
export function pairsOf({ search }: URL, isKept: (name: string, value: string) => boolean): string[] {
  const pairs = search.slice(1).split('&').filter(Boolean);
  return pairs.filter((pair) => [...new URLSearchParams(pair)].every(([name, value]) => isKept(name, value)));
}

/** The URL's query, with `added` in place of its own parameters of those names. */
export function searchWith(url: URL, added: ReadonlyMap<string, string>): string {
  const encoded = [...added].map((pair) => pair.map(encodeURIComponent).join('='));
  return `?${[...pairsOf(url, (name) => !added.has(name)), ...encoded].join('&')}`;
}
