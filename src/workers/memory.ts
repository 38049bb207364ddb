const CHECK_MS = 25;

/**
 * A signal that aborts once the process has grown by `mb`, for Bun: it takes no notice of a worker's `resourceLimits`,
 * and does not say how large a worker is.
 */
export function watchGrowth(mb: number): { signal: AbortSignal; stop(): void } {
  const grown = new AbortController();
  let least = process.memoryUsage.rss();
  const timer = setInterval(() => {
    const size = process.memoryUsage.rss();
    least = Math.min(least, size);
    if (size - least > mb * 2 ** 20) grown.abort();
  }, CHECK_MS);
  return { signal: grown.signal, stop: () => clearInterval(timer) };
}
