import type { JsonObject } from '../../../base/json.js';
import { findExcess } from '../../../base/json-text.js';
import { CAPABILITIES_KEY } from '../../../base/mcp.js';
import { Round } from '../../../runtime/asking/round.js';
import type { Era, Request } from '../eras.js';
import type { Peer } from '../peer.js';

const MAY_ASK = ['tools/call', 'resources/read', 'prompts/get'];

/** A prompt may read several resources, and their questions share a state. */
const shared = new WeakMap<JsonObject, Round>();

export function capabilitiesOf({ params }: Request, era: Era, peer: Peer): JsonObject | undefined {
  if (era === 'legacy') return peer.client?.capabilities;
  return (params._meta as JsonObject)[CAPABILITIES_KEY] as JsonObject;
}

/** Nothing for a client that neither can be asked nor brings answers, whose calls then cost no more. */
export function roundOf(request: Request, era: Era, peer: Peer): Round | undefined {
  const { method, params } = request;
  const declared = capabilitiesOf(request, era, peer);
  if (!declared || !(declared.elicitation || declared.sampling || declared.roots || params.requestState !== undefined))
    return undefined;
  // Such arguments are refused, and may be too deep to write out.
  if (!MAY_ASK.includes(method) || findExcess(params.arguments)) return undefined;
  const isShared = method === 'prompts/get' && era === 'modern';
  const known = isShared && shared.get(params);
  if (known) return known;
  const round = new Round(
    declared,
    JSON.stringify([method, method === 'resources/read' ? params.uri : params.name, params.arguments ?? {}]),
  );
  if (isShared) shared.set(params, round);
  return round;
}
