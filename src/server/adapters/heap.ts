import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** V8 doubles the young generation from 1 MB. At 4 MB small calls are fastest, and more only costs memory. */
const ENOUGH_YOUNG_BYTES = 3 * 1024 * 1024;

/** Keeps the heap small, as suits a server, whose garbage dies with each call. */
export function tuneHeap(): void {
  // Left alone, the heap grows to four times what is in use before large bodies and results are collected.
  // Collecting sooner slows such calls, but keeps the peak far lower.
  setFlagsFromString('--heap-growing-percent=30');
  // V8 takes a limit for the young generation only as Node starts, and resizes it after a collection.
  new PerformanceObserver(limitYoungGeneration).observe({ type: 'gc' });
  limitYoungGeneration();
}

function limitYoungGeneration(): void {
  const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
  const mayGrow = young && young.space_used_size + young.space_available_size < ENOUGH_YOUNG_BYTES;
  setFlagsFromString(`--semi-space-growth-factor=${mayGrow ? 2 : 1}`);
}
