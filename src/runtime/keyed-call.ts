import { hash } from 'node:crypto';
import { Failure } from '../base/failures.js';
import { canonicalJson, getOwn, isObject } from '../base/json.js';
import { toJsonData } from '../base/json-data.js';
import { findExcess } from '../base/json-text.js';
import { claimOf } from '../catalog/claims.js';
import { IDEMPOTENCY_ARGUMENT, type Tool } from '../catalog/model.js';
import { asArguments } from '../dialects/decode.js';
import type { Arguments } from './arguments.js';
import type { Call } from './call.js';
import type { Caller } from './caller.js';
import type { ServedTool } from './served-tool.js';

/** A call that has an idempotency key. */
export interface KeyedCall {
  call: Call;
  served: ServedTool;
  key: string;
  /**
   * Hashes of the tool with its arguments: as the handler gets them, before defaults, and as they were sent. Two
   * attempts are one call if they share any, so neither another dialect nor a deploy that changes the schema parts them.
   */
  fingerprints: string[];
}

/** A hash that is kept in place of what it was made from. 132 bits are plenty, and keep the table small. */
export const digest = (text: string): string => hash('sha256', text, 'base64url').slice(0, 22);

/** The key that arguments hold, if it is a valid one. */
export function keyInArguments(sent: unknown): string | undefined {
  const key = isObject(sent) ? getOwn(sent, IDEMPOTENCY_ARGUMENT) : undefined;
  return typeof key === 'string' && key !== '' && key.length <= 255 ? key : undefined;
}

/** A keyed write's key, with its arguments as canonical JSON. Taken before they are read, which changes them in place. */
export function asSent(call: Call): { key?: string; json?: string } {
  const header = call.idempotencyKey as string | undefined;
  const sent = call.arguments instanceof Failure ? undefined : asArguments(call.arguments);
  if (!isObject(sent)) return { key: header };
  const key = header ?? keyInArguments(sent);
  if (key === undefined || findExcess(sent)) return { key: header };
  const { [IDEMPOTENCY_ARGUMENT]: _, ...rest } = sent;
  return { key, json: canonicalJson(rest) };
}

/** One credential's claims can change, and the same arguments with another bound claim are another call. */
export function boundClaims({ bind }: Tool, caller: Caller): string {
  const claims = bind && Object.values(bind).flatMap(({ from }) => claimOf(from) ?? []);
  return claims?.length ? canonicalJson(toJsonData(claims.sort().map((it) => getOwn(caller.claims, it)))) : '';
}

export function fingerprintsOf(call: Call, tool: Tool, sent: string | undefined, read?: Arguments): string[] {
  const start = tool.name + boundClaims(tool, call.caller);
  const forms = new Set([
    read && canonicalJson(read.input),
    read && read.given !== read.input ? canonicalJson(read.given) : undefined,
    sent,
  ]);
  return [...forms].flatMap((json) => (json === undefined ? [] : digest(start + json)));
}
