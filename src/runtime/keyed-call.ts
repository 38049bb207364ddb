import { hash } from 'node:crypto';
import { Failure } from '../base/failures.js';
import { canonicalJson, getOwn, isObject } from '../base/json.js';
import { findExcess } from '../base/json-text.js';
import { IDEMPOTENCY_ARGUMENT } from '../catalog/model.js';
import { asArguments } from '../dialects/decode.js';
import type { Arguments } from './arguments.js';
import type { Call } from './call.js';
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
export function keyAmong(sent: unknown): string | undefined {
  const key = isObject(sent) ? getOwn(sent, IDEMPOTENCY_ARGUMENT) : undefined;
  return typeof key === 'string' && key !== '' && key.length <= 255 ? key : undefined;
}

/** A keyed write's key, with its arguments as canonical JSON. Taken before they are read, which changes them in place. */
export function asSent(call: Call): { key?: string; json?: string } {
  const header = call.idempotencyKey as string | undefined;
  const sent = call.arguments instanceof Failure ? undefined : asArguments(call.arguments);
  if (!isObject(sent)) return { key: header };
  const key = header ?? keyAmong(sent);
  if (key === undefined || findExcess(sent)) return { key: header };
  const { [IDEMPOTENCY_ARGUMENT]: _, ...rest } = sent;
  return { key, json: canonicalJson(rest) };
}

export function fingerprintsOf({ definition }: ServedTool, sent: string | undefined, read?: Arguments): string[] {
  const forms = new Set([
    read && canonicalJson(read.input),
    read && read.given !== read.input ? canonicalJson(read.given) : undefined,
    sent,
  ]);
  return [...forms].flatMap((json) => (json === undefined ? [] : digest(definition.name + json)));
}
