// What both transports do with a server's text before the client sees it.

import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/client';
import { Failure } from '../../base/failures.js';
import { isObject } from '../../base/json.js';
import { INTERNAL_ERROR } from '../../base/mcp.js';
import type { Lease } from '../../limits/lease.js';
import { parseReply } from '../../outbound/replies.js';

/** How much of each end of a message is enough to find its id. */
export const EDGE_LENGTH = 100;

/** Ends one request, and no other, with `failure`. The client hands it back as the error's `data`. */
export function failing(id: RequestId, failure: Failure): JSONRPCMessage {
  return { jsonrpc: '2.0', id, error: { code: INTERNAL_ERROR, message: failure.message, data: failure } };
}

/** The same for an answer that cannot be parsed. Servers write its id before or after the rest. */
export function failingUnread(head: string, tail: string, failure: Failure): JSONRPCMessage | undefined {
  const [, id] =
    /^\s*\{\s*(?:"jsonrpc":\s*"2.0",\s*)?"id":\s*(\d+),(?!.*"method")/.exec(head) ??
    (/^\s*\{.*"(result|error)":/.test(head) ? /"id":\s*(\d+)(?:,\s*"jsonrpc":\s*"2.0")?\s*\}\s*$/.exec(tail) : null) ??
    [];
  return id === undefined ? undefined : failing(Number(id), failure);
}

export function notMcpReply(outside: string): Failure {
  return new Failure('upstream_error', 'The reply is not one of MCP.', { outside });
}

/** Gives nothing for what no call waits for: a log line, or a notification other than progress. */
export async function readMessage(text: string, lease?: Lease): Promise<JSONRPCMessage | undefined> {
  let message: unknown;
  try {
    message = await parseReply(text, lease);
  } catch (failure) {
    // Unread, the text may hold a part of another call's answer.
    const unquoted = new Failure('upstream_error', (failure as Failure).message);
    return failingUnread(text.slice(0, EDGE_LENGTH), text.slice(-EDGE_LENGTH), unquoted);
  }
  if (!isObject(message) || message.jsonrpc !== '2.0') return undefined;
  const { id, method, result, error } = message;
  const hasId = typeof id === 'number' || typeof id === 'string';
  if (method !== undefined) return hasId || method === 'notifications/progress' ? (message as never) : undefined;
  if (!hasId) return undefined;
  // The client would pass over an answer with any other member, and its call would wait for the timeout.
  if (isObject(error) && Number.isInteger(error.code) && typeof error.message === 'string')
    return { jsonrpc: '2.0', id, error } as never;
  return isObject(result) ? { jsonrpc: '2.0', id, result } : failing(id, notMcpReply(text));
}
