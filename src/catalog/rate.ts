import { count } from '../base/words.js';
import type { Rate } from './model.js';

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const;

/** `10 calls an hour`, or `5 calls in 10 minutes`. */
export function rateInWords({ calls, windowMs }: Rate): string {
  const [unit, ms] = UNITS.find(([, it]) => windowMs % it === 0) ?? UNITS[3];
  const window = windowMs === ms ? `${unit === 'hour' ? 'an' : 'a'} ${unit}` : `in ${count(windowMs / ms, unit)}`;
  return `${count(calls, 'call')} ${window}`;
}
