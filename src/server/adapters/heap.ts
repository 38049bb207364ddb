import { PerformanceObserver } from 'node:perf_hooks';
import { setFlagsFromString } from 'node:v8';

/** While collecting garbage takes less of the time than this, a larger young generation would only cost memory. */
const TOLERABLE_SHARE = 0.1;
const PERIOD_MS = 200;

/** Keeps the heap small, as suits a server, whose garbage dies with each call. */
export function tuneHeap(): void {
  // Left alone, the heap grows to four times what is in use before large bodies and results are collected.
  // Collecting sooner slows such calls, but keeps the peak far lower.
  setFlagsFromString('--heap-growing-percent=30');

  // V8 takes a limit for the young generation only as Node starts, so its growth is switched on and off.
  const allowGrowth = (isAllowed: boolean) => setFlagsFromString(`--semi-space-growth-factor=${isAllowed ? 2 : 1}`);
  allowGrowth(false);
  let since = performance.now();
  let collectingMs = 0;
  new PerformanceObserver((collections) => {
    for (const { duration } of collections.getEntries()) collectingMs += duration;
    const elapsedMs = performance.now() - since;
    if (elapsedMs < PERIOD_MS) return;
    allowGrowth(collectingMs / elapsedMs > TOLERABLE_SHARE);
    since += elapsedMs;
    collectingMs = 0;
  }).observe({ type: 'gc' });
}
