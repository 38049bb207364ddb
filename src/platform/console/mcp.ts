// The console as an MCP client of its own server, so that a person is shown just what an assistant would be given.

import { Failure } from '../../base/failures.js';
import { isObject, type JsonObject } from '../../base/json.js';
import { CAPABILITIES_KEY, VERSION_KEY } from '../../base/mcp.js';
import { cancel } from '../../runtime/call.js';
import type { Caller } from '../../runtime/caller.js';
import type { Exchange } from '../../server/http/exchange.js';
import { type ListQuery, parseListQuery } from '../../server/list-query.js';
import { MODERN } from '../../server/mcp/eras.js';
import { METHOD_NOT_FOUND, wholeText } from '../../server/mcp/json-rpc.js';
import type { Peer } from '../../server/mcp/peer.js';
import type { ConsoleServer } from './request.js';

/** The page can show a form. It has no model to sample, and no roots. */
export const CAPABILITIES = { elicitation: { form: {} } };

const QUERY = parseListQuery('', 'mcp') as ListQuery;

export const NOT_SERVED = new Failure('not_found', 'This project has nothing of that kind.');

/** The result of one request, or why there is none. On the surface `mcp` it is an app's, which cannot be asked. */
export async function askMcp(
  { mcp }: ConsoleServer,
  exchange: Exchange,
  caller: Caller,
  method: string,
  params: JsonObject = {},
  surface: 'console' | 'mcp' = 'console',
): Promise<JsonObject | Failure> {
  const peer: Peer = {
    caller,
    surface,
    query: QUERY,
    requestId: exchange.id,
    exchange,
    notify: () => {},
    onCall: (call) => exchange.onAbort(() => cancel(call)),
  };
  const _meta = { [VERSION_KEY]: MODERN, [CAPABILITIES_KEY]: surface === 'console' ? CAPABILITIES : {} };
  const reply = await mcp.answer({ jsonrpc: '2.0', id: exchange.id, method, params: { ...params, _meta } }, peer);
  if (!reply) return new Failure('bad_request', 'The request was cancelled.');
  const { result, error } = JSON.parse(wholeText(reply));
  if (isObject(result)) return result;
  return reply.failure ?? (error.code === METHOD_NOT_FOUND ? NOT_SERVED : new Failure('bad_request', error.message));
}
