import type { JSONRPCMessage, RequestId, Transport, TransportSendOptions } from '@modelcontextprotocol/client';
import type { MethodCall } from '../execution.js';

/**
 * One of the client's transports. The library's own cannot say whether a request was sent, round long numbers, and end
 * every call for one bad reply.
 */
export abstract class Channel implements Transport {
  /** The calls under way, each by the `relatedRequestId` that its messages are sent with. */
  readonly calls = new Map<RequestId | undefined, MethodCall>();
  /** It takes no more calls. */
  isLost = false;
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;

  abstract start(): Promise<void>;
  abstract send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void>;
  abstract close(): Promise<void>;
}
