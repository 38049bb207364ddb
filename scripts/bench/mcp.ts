import type { BenchRequest } from './server.js';

export const ERAS = { legacy: '2025-06-18', modern: '2026-07-28' };
const META = 'io.modelcontextprotocol/';
export const CLIENT = { name: 'bench', version: '1' };

/** An MCP request as a client of that protocol version sends it. */
export function mcpRequest(
  version: string,
  headers: Record<string, string>,
  method: string,
  params: { name?: string; [key: string]: unknown },
  id?: string,
): BenchRequest {
  const isModern = version === ERAS.modern;
  const _meta = {
    [`${META}protocolVersion`]: version,
    [`${META}clientInfo`]: CLIENT,
    [`${META}clientCapabilities`]: {},
  };
  return {
    path: '/v1/mcp',
    headers: {
      ...headers,
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': version,
      ...(isModern && { 'mcp-method': method, ...(params.name && { 'mcp-name': params.name }) }),
    },
    body: JSON.stringify({ jsonrpc: '2.0', id, method, params: isModern ? { ...params, _meta } : params }),
  };
}
