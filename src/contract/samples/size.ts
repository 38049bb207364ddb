const MAX_VALUES = 20_000;

const sizes = new WeakMap<object, number>();

function sizeOf(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 1;
  const size = sizes.get(value) ?? Object.values(value).reduce<number>((sum, it) => sum + sizeOf(it), 1);
  sizes.set(value, size);
  return size;
}

/** Samples share their parts, so one that is small in memory can take for ever to check or print. */
export function isHuge(value: unknown): boolean {
  return sizeOf(value) > MAX_VALUES;
}
