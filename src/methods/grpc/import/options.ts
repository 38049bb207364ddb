import type protobuf from 'protobufjs';
import type { Operation } from '../../../importers/imported.js';
import { messageOf, type Rpc } from '../proto/definition.js';

const EFFECTS = { get: 'safe', post: 'creates', put: 'changes', patch: 'changes', delete: 'changes' } as const;
/** These are for gateways and client libraries, and say nothing of a gRPC call. */
const UNRELATED = /^\(google\.api\.(http|method_signature|resource_reference)\)$|openapi/;

/** What a method's options say that it does: its idempotency level, and the HTTP rule that a gateway would serve it by. */
export function effectOf({ options = {} }: protobuf.Method): Pick<Operation, 'effect' | 'evidence'> {
  const ruleFor = (method: string): unknown => options[`(google.api.http).${method}`];
  const [method, effect] = Object.entries(EFFECTS).find(([it]) => ruleFor(it) !== undefined) ?? [];
  const isPure = options.idempotency_level === 'NO_SIDE_EFFECTS' && effect !== 'changes';
  return { effect: isPure ? 'safe' : effect, evidence: method ? { method, path: String(ruleFor(method)) } : {} };
}

/** What the proto says of a call that its tool does not do. */
export function notesOn(service: protobuf.Service, method: protobuf.Method, rpc: Rpc): string[] {
  const messages = new Set([rpc.request]);
  for (const { fieldsArray } of messages)
    for (const type of fieldsArray.flatMap((it) => messageOf(it) ?? [])) messages.add(type);
  const holders = [
    service,
    method,
    ...[...messages].flatMap((type) => [type, ...type.fieldsArray, ...type.oneofsArray]),
  ];
  const custom = holders.flatMap(({ options }) =>
    Object.keys(options ?? {}).flatMap((key) => /^\([^)]+\)/.exec(key) ?? []),
  );
  return [
    ...[...new Set(custom)].filter((it) => !UNRELATED.test(it)).map((it) => `The option ${it} is not applied.`),
    ...(rpc.sendsStream && rpc.receivesStream
      ? ['It streams both ways, and its tool sends every message before it returns any reply.']
      : []),
  ];
}
