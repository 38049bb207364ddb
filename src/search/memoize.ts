/** Keeps what `make` gave for each key. At `most` keys it forgets them all, so that callers' words cannot fill memory. */
export function memoize<T>(make: (key: string) => T, most = Number.POSITIVE_INFINITY): (key: string) => T {
  const made = new Map<string, T>();
  return (key) => {
    let value = made.get(key);
    if (value === undefined) {
      if (made.size >= most) made.clear();
      value = make(key);
      made.set(key, value);
    }
    return value;
  };
}
