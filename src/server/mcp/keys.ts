import { canonicalJson } from '../../base/json.js';
import { findExcess } from '../../base/json-text.js';
import type { Call } from '../../runtime/call.js';
import { digest, keyInArguments } from '../../runtime/keyed-call.js';

export interface InBatch {
  place: number;
  /** How often each call has come so far. */
  seen: Map<string, number>;
}

type Keys = Pick<Call, 'idempotencyKey' | 'otherKeys' | 'alias'>;

/**
 * The `Idempotency-Key` header is the whole batch's. A retry may change the order and the ids and leave calls out, so a
 * call that has no key of its own is keyed by what it asks for, and by how many equal ones came before it.
 */
export function keysOf(call: Call, header: string, batch?: InBatch): Keys {
  // Such arguments are refused, and may be too deep to write out.
  if (findExcess(call.arguments)) return {};
  const asked = digest(canonicalJson([call.name, call.arguments]));
  const before = batch?.seen.get(asked) ?? 0;
  batch?.seen.set(asked, before + 1);
  // No header holds a space.
  const derived = `${header} ${asked} ${before}`;
  const own = keyInArguments(call.arguments);
  // Alone, the header comes before the call's own key, which counts only if a batch with this header claimed it.
  if (!batch) return { otherKeys: [own ? { key: own, alias: header } : { key: derived }] };
  // A store may hold claims that are keyed by their place.
  const others = [...(before === 0 ? [header] : []), ...(batch.place > 0 ? [`${header} ${batch.place}`] : [])];
  return { idempotencyKey: own ?? derived, alias: own && header, otherKeys: others.map((key) => ({ key })) };
}
