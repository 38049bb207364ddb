import { ProtocolError, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import { Failure } from '../../base/failures.js';
import {
  HEADER_MISMATCH,
  INVALID_PARAMS,
  METHOD_NOT_FOUND,
  MISSING_CAPABILITY,
  PARSE_ERROR,
  UNSUPPORTED_VERSION,
  URL_ELICITATION_REQUIRED,
} from '../../base/mcp.js';
import { notMcpReply } from './messages.js';

/** The codes for a request that was turned away before any tool ran. Tools throw "invalid request" for their own failures. */
const NOT_UNDERSTOOD = [PARSE_ERROR, METHOD_NOT_FOUND, HEADER_MISMATCH, UNSUPPORTED_VERSION];
const NEEDS_INPUT = [MISSING_CAPABILITY, URL_ELICITATION_REQUIRED];

/** The failure that a transport gave, which the client may have wrapped. */
export function failureIn(error: unknown): Failure | undefined {
  const { data, cause } = error as { data?: unknown; cause?: unknown };
  return [error, data, cause].find((it) => it instanceof Failure);
}

export function refused(outside: string): Failure {
  return new Failure('unprocessable', 'The tool reported an error.', { outside, isRefusal: true });
}

/** The server no longer speaks as it did, as after an upgrade to another era. */
export function isNotUnderstood(error: unknown): boolean {
  return error instanceof ProtocolError && NOT_UNDERSTOOD.includes(error.code);
}

/** What the client's error for a call comes to. */
export function failureOf(error: unknown): Failure {
  const known = failureIn(error);
  if (known) return known;
  const outside = (error as Error).message;
  const code = error instanceof ProtocolError ? error.code : undefined;
  const isIncomplete = error instanceof SdkError && error.code === SdkErrorCode.UnsupportedResultType;
  if (NEEDS_INPUT.includes(code ?? 0) || (isIncomplete && outside.includes("'input_required'"))) {
    const message = 'The tool asks for sampling, roots or elicitation, which toolc does not give.';
    return new Failure('unprocessable', message, { isRefusal: true });
  }
  if (code === undefined) return notMcpReply(outside);
  if (code === INVALID_PARAMS) return refused(outside);
  return new Failure('upstream_error', `The MCP server failed with the error ${code}.`, { outside });
}
