// What a conflict leaves a tool saying that the service does not.
import { type Path, valueAt } from '../../base/json.js';
import { isEqual } from './outline.js';
import type { Conflict, Difference } from './three-way.js';

/** What may go wrong after a new conflict, in a schema that stands on the given `sides` of a tool. */
export function riskOf(conflict: Conflict, sides: Path): string | undefined {
  if (conflict.isOld) return undefined;
  if (sides.includes('input') && mayBeRefused(conflict)) return 'Calls may be refused';
  return sides.includes('output') && mayNotFit(conflict) ? 'Results may not fit' : undefined;
}

const isProperty = ({ path }: Difference) => path.at(-2) === 'properties';
const hasOtherType = ({ ours, theirs }: Difference) =>
  !theirs || ['type', '$ref'].some((key) => !isEqual(valueAt(ours, [key]), valueAt(theirs, [key])));

/** Whether the service may refuse arguments that our side of a conflict in their schema allows. */
function mayBeRefused(conflict: Difference): boolean {
  const { path, ours, theirs } = conflict;
  const keyword = String(path.at(-1));
  if (isProperty(conflict)) return ours !== undefined && hasOtherType(conflict);
  if (theirs === undefined) return false;
  if (keyword === 'enum' && Array.isArray(ours) && Array.isArray(theirs))
    return ours.some((value) => !theirs.some((it) => isEqual(it, value)));
  if (typeof ours === 'number' && typeof theirs === 'number' && /max|min/i.test(keyword))
    return /max/i.test(keyword) ? theirs < ours : theirs > ours;
  return /max|min|^(required|enum|const|type|pattern|format|multipleOf)$/i.test(keyword) || hasOtherKind(conflict);
}

/** Whether results may lack a property that our side of a conflict in their schema has, or hold another type there. */
function mayNotFit(conflict: Difference): boolean {
  if (isProperty(conflict)) return conflict.ours !== undefined && hasOtherType(conflict);
  return conflict.path.at(-1) === 'type' || hasOtherKind(conflict);
}

/** A conflict over a whole schema, as when a list has become an object. */
const hasOtherKind = (conflict: Difference) => valueAt(conflict.ours, ['type']) !== undefined && hasOtherType(conflict);
