import type { IncomingHttpHeaders } from 'node:http';
import { isObject, type JsonObject, valueAt } from '../../base/json.js';
import { CAPABILITIES_KEY, VERSION_KEY } from '../../base/mcp.js';
import { MIRROR_KEYWORD, type MirroredArgument } from '../../catalog/mirrored-headers.js';
import {
  errorReply,
  HEADER_MISMATCH,
  INVALID_PARAMS,
  type Reply,
  type RequestId,
  UNSUPPORTED_VERSION,
} from './json-rpc.js';

/** Each request says who speaks it. */
export const MODERN = '2026-07-28';
/** A handshake opens the conversation. Newest first. */
export const LEGACY = ['2025-11-25', '2025-06-18', '2025-03-26'];
export const BATCHING = '2025-03-26';
export const VERSIONS = [MODERN, ...LEGACY];

/** The parameter that the `Mcp-Name` header repeats. */
const NAMED_BY = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ['tasks/get', 'taskId'],
  ['tasks/update', 'taskId'],
  ['tasks/cancel', 'taskId'],
]);

export type Era = 'modern' | 'legacy';

export interface Request {
  id: RequestId;
  method: string;
  params: JsonObject;
}

/** Which era a request belongs to, or the error for one that breaks its era's rules. Stdio has no headers. */
export function eraOf({ id, method, params }: Request, headers: IncomingHttpHeaders | undefined): Era | Reply {
  const meta = isObject(params._meta) ? params._meta : undefined;
  const claimed = meta?.[VERSION_KEY];
  const declared = headers?.['mcp-protocol-version'] as string | undefined;
  const unsupported = (requested: string) =>
    errorReply(400, id, UNSUPPORTED_VERSION, 'Unsupported protocol version', { supported: VERSIONS, requested });

  if (claimed === undefined && declared !== MODERN && method !== 'server/discover') {
    // The version in a handshake is only a proposal, which the answer corrects.
    return declared === undefined || method === 'initialize' || LEGACY.includes(declared)
      ? 'legacy'
      : unsupported(declared);
  }
  if (typeof claimed !== 'string') return errorReply(400, id, INVALID_PARAMS, `params._meta needs ${VERSION_KEY}.`);
  if (headers && declared !== claimed) return mismatch(id, 'MCP-Protocol-Version');
  if (claimed !== MODERN) return LEGACY.includes(claimed) ? 'legacy' : unsupported(claimed);
  if (!isObject(meta?.[CAPABILITIES_KEY]))
    return errorReply(400, id, INVALID_PARAMS, `params._meta needs ${CAPABILITIES_KEY}.`);
  if (headers && headers['mcp-method'] !== method) return mismatch(id, 'Mcp-Method');
  const namedBy = NAMED_BY.get(method);
  if (headers && namedBy && decodeHeader(headers['mcp-name']) !== params[namedBy]) return mismatch(id, 'Mcp-Name');
  return 'modern';
}

/** A gateway may have routed by these headers, so the arguments must not say something else. */
export function refuseMirrors(
  { id, params }: Request,
  mirrors: MirroredArgument[],
  headers: IncomingHttpHeaders,
): Reply | undefined {
  for (const { schema, path } of mirrors) {
    const name = `Mcp-Param-${schema[MIRROR_KEYWORD]}`;
    const sent = headers[name.toLowerCase()];
    const text = decodeHeader(sent);
    const value = valueAt(params.arguments, path) ?? undefined;
    const isSameNumber = typeof value === 'number' && /^-?\d+(\.\d+)?$/.test(text ?? '') && Number(text) === value;
    if (value === undefined ? sent !== undefined : !isSameNumber && text !== String(value)) return mismatch(id, name);
  }
  return undefined;
}

function mismatch(id: RequestId, header: string): Reply {
  return errorReply(
    400,
    id,
    HEADER_MISMATCH,
    `Header mismatch: ${header} is missing, malformed or differs from the body.`,
  );
}

/** Gives nothing for a header that is missing or malformed. */
function decodeHeader(value: string | string[] | undefined): string | undefined {
  if (typeof value !== 'string' || /[^\t -~]/.test(value)) return undefined;
  if (!value.startsWith('=?base64?') || !value.endsWith('?=')) return value;
  const encoded = value.slice('=?base64?'.length, -'?='.length);
  const bytes = Buffer.from(encoded, 'base64');
  return bytes.toString('base64') === encoded ? bytes.toString() : undefined;
}
