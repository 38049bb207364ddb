import type { Running } from '../scratch-project.js';
import { type BenchRequest, send } from './server.js';

export const ERAS = { legacy: '2025-06-18', modern: '2026-07-28' };
const META = 'io.modelcontextprotocol/';
export const CLIENT = { name: 'bench', version: '1' };

/** An MCP request as a client of that protocol version sends it. */
export function mcpRequest(
  version: string,
  headers: Record<string, string>,
  method: string,
  params: { name?: string; _meta?: object; [key: string]: unknown },
  id?: string,
): BenchRequest {
  const isModern = version === ERAS.modern;
  const _meta = {
    [`${META}protocolVersion`]: version,
    [`${META}clientInfo`]: CLIENT,
    [`${META}clientCapabilities`]: {},
    ...params._meta,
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

/** The handshake, where the era has one. Gives the headers with the session, if the server keeps one. */
export async function shakeHands(
  server: Running,
  version: string,
  withKey: Record<string, string>,
): Promise<Record<string, string>> {
  const headers = { ...withKey };
  if (version !== ERAS.modern) {
    const hello = mcpRequest(
      version,
      headers,
      'initialize',
      { protocolVersion: version, capabilities: {}, clientInfo: CLIENT },
      'hello',
    );
    const session = (await fetch(server.url + hello.path, { method: 'POST', ...hello })).headers.get('mcp-session-id');
    if (session) headers['mcp-session-id'] = session;
    await send(server, mcpRequest(version, headers, 'notifications/initialized', {}));
  }
  return headers;
}
