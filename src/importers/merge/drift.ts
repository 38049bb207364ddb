// Notices any change in what a source says of an operation, whatever a person has made of its tool.
import { canonicalJson, mapValues } from '../../base/json.js';
import type { Operation } from '../imported.js';
import { digest } from './outline.js';
import type { Entry } from './record.js';

export const digestsOf = ({ watched }: Operation): Entry['watched'] =>
  watched && mapValues(watched, (part) => digest(canonicalJson(part ?? null)));

/** The watched parts that have changed since the last import, if any have. */
export function driftOf(now: Entry['watched'], before: Entry['watched']): string[] | 'unrecorded' | undefined {
  if (!now) return undefined;
  if (!before) return 'unrecorded';
  const changed = Object.keys(now).filter((part) => now[part] !== before[part]);
  return changed.length > 0 ? changed : undefined;
}
