import type { Failure } from '../../base/failures.js';
import { INVALID_PARAMS } from '../../base/mcp.js';

export * from '../../base/mcp.js';

export type RequestId = string | number;

/** A response, already serialised, and the status that HTTP gives it. */
export interface Reply {
  status: number;
  text: string;
  /** For a list: prepared bytes that follow `text`, and the text that follows them. */
  rest?: { bytes: Buffer; text: string };
  /** For a call that failed. */
  failure?: Failure;
  /** For a call of a batch that succeeded: the response to give if there is no room for this one. */
  without?(reason: string, advice: string): string;
}

export function isRequestId(id: unknown): id is RequestId {
  return typeof id === 'string' || Number.isSafeInteger(id);
}

/** The start of a response, up to the first member of its result. */
export function openResult(id: RequestId): string {
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{`;
}

/** `id` is null where it could not be read, as JSON-RPC has it, and left out where the newest MCP is spoken. */
export function errorReply(
  status: number,
  id: RequestId | null | undefined,
  code: number,
  message: string,
  data?: object,
): Reply {
  return { status, text: JSON.stringify({ jsonrpc: '2.0', id, error: { code, message, data } }) };
}

export function invalidParams(id: RequestId, message: string): Reply {
  return errorReply(200, id, INVALID_PARAMS, message);
}

export function noSuchCursor(id: RequestId): Reply {
  return invalidParams(id, 'The list is not paged, so there is no such cursor.');
}

/** A failure as one text, since MCP has no member for its code. */
export function withCode({ code, message }: Failure): string {
  return `${code}: ${message}`;
}

export function wholeText({ text, rest }: Reply): string {
  return rest ? text + rest.bytes.toString() + rest.text : text;
}
