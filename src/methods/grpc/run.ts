import { Failure } from '../../base/failures.js';
import { showPath } from '../../base/words.js';
import type { ProtoDefinition } from '../../catalog/config.js';
import { ReplyReservation } from '../../limits/reply-reservation.js';
import { unsendable } from '../../outbound/failures.js';
import type { Prepare } from '../execution.js';
import { exchange } from './call.js';
import { findRpc, nameOf, parseDefinition, type Rpc, STREAM_ARGUMENT } from './proto/definition.js';
import { toRequests } from './proto/requests.js';
import { ProtoValueError } from './proto/scalars.js';
import { readMessage } from './responses.js';

export const prepare: Prepare<'grpc'> = (config, { templates, service }) => {
  const url = service.endpoint(config.endpoint);
  const definition = (config.protoDefinition ?? service.api?.protoDefinition) as ProtoDefinition;
  const rpc = findRpc(parseDefinition(definition), config.serviceName, config.methodName);
  const mapping = config.requestMapping ?? (rpc.sendsStream ? `{${STREAM_ARGUMENT}}` : undefined);
  const mapped = mapping === undefined ? undefined : templates.json(mapping, []);

  return async (input, call) => {
    const filled = mapped ? mapped.fill(input) : input;
    const absent = rpc.sendsStream ? [] : {};
    const requests = encode(rpc, filled === undefined ? absent : filled);
    const host = await service.outbound.hostFor(url);
    const reservation = new ReplyReservation(call.cancellation.lease);
    let replies: Buffer[];
    try {
      replies = await service.authorised(call, (authorisation) =>
        exchange({ ...authorisation, url, host, rpc, requests, reservation }, call),
      );
      await reservation.turn();
    } finally {
      reservation.end();
    }
    if (!rpc.receivesStream && replies.length !== 1)
      throw new Failure('upstream_error', `The service sent ${replies.length} messages instead of one.`);
    const messages = replies.map((reply) => decode(rpc, reply));
    // One message that is a refusal does not undo what the others tell of.
    if (messages.length > 1) call.effects?.begin();
    for (const message of messages) await service.refuseFailure(message);
    return rpc.receivesStream ? messages : messages[0];
  };
};

function encode(rpc: Rpc, value: unknown): Buffer[] {
  try {
    return toRequests(rpc, value).map((message) => Buffer.from(rpc.request.encode(message).finish()));
  } catch (error) {
    throw error instanceof ProtoValueError ? unsendable(showPath(error.path) || 'The request', error.message) : error;
  }
}

function decode({ response }: Rpc, bytes: Buffer): unknown {
  try {
    return readMessage(response, bytes);
  } catch {
    throw new Failure('upstream_error', `The reply is not a valid ${nameOf(response)}.`);
  }
}
