import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const CLIENT_SECRET = 'sample-client-secret';
const ENVELOPE = 'http://schemas.xmlsoap.org/soap/envelope/';

/** An MCP server of the earlier era, without sessions. */
function mcp(body, account) {
  const { id, method } = JSON.parse(body);
  const result = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'chat', version: '1' },
    },
    'tools/call': { content: [], structuredContent: { account } },
  }[method];
  return result ? [200, { jsonrpc: '2.0', id, result }] : [id === undefined ? 202 : 400, ''];
}

/**
 * A service and its token endpoint. A code names the account, and a refresh token works once. `quirks` holds, by account,
 * how it departs from that.
 */
export async function startVendor() {
  const access = new Map();
  const refresh = new Map();
  const vendor = {
    url: '',
    quirks: {},
    issued: [],
    /** The account of each request for a refresh, and of each change that was made. */
    refreshes: [],
    changes: [],
    ownerOf: (authorization = '') => access.get(authorization.replace('Bearer ', '')),
    expire: (account) => drop(access, account),
    revoke: (account) => [access, refresh].map((tokens) => drop(tokens, account)),
    stop: () => server.close().closeAllConnections(),
  };
  function drop(tokens, account) {
    for (const [token, owner] of tokens) if (owner === account) tokens.delete(token);
  }
  function issue(tokens, account) {
    const token = `secret/${vendor.issued.length}+token`;
    vendor.issued.push(token);
    tokens.set(token, account);
    return token;
  }

  async function token(form, authorization) {
    const sent = form.get('refresh_token');
    const account = form.get('code') ?? refresh.get(sent);
    const quirks = vendor.quirks[account] ?? {};
    const basic = `Basic ${btoa(`toolc:${CLIENT_SECRET}`)}`;
    const refuse = (status, error) => [quirks.isLoose ? 200 : status, { error }];
    if (!account) return refuse(400, 'invalid_grant');
    if (quirks.isLoose ? form.get('client_secret') !== CLIENT_SECRET : authorization !== basic)
      return refuse(401, 'invalid_client');
    if (sent) {
      vendor.refreshes.push(account);
      const instead = await quirks.onRefresh?.();
      if (instead) return instead;
      if (!quirks.keepsRefreshToken) refresh.delete(sent);
    }
    const hasRefresh = !quirks.hasNoRefresh && !(sent && quirks.keepsRefreshToken);
    const answer = {
      access_token: issue(access, account),
      ...(hasRefresh && { refresh_token: issue(refresh, account) }),
      ...(quirks.expiresIn && !sent && { expires_in: quirks.expiresIn }),
    };
    return [200, quirks.isLoose ? String(new URLSearchParams(answer)) : answer];
  }

  function api(path, { authorization }, body) {
    const account = vendor.ownerOf(authorization);
    if (path === '/api/lenient') return [200, account ? { ok: true, account } : { ok: false, error: 'invalid_auth' }];
    if (!account || path === '/api/never') return [401, {}];
    if (vendor.quirks[account]?.isUnwelcome) return [400, { error: `Bad request by ${authorization}` }];
    if (path === '/api/mcp') return mcp(body, account);
    if (path === '/api/change' || path === '/api/redirect') vendor.changes.push(account);
    if (path === '/api/redirect') return [303, '', { location: '/api/denied' }];
    if (path === '/api/denied') return [200, { ok: false, error: 'invalid_auth' }];
    if (path === '/api/echo') return [200, { sent: authorization, escaped: encodeURIComponent(authorization) }];
    if (path === '/api/complain') return [400, { error: `Bad request by ${authorization}` }];
    if (path === '/api/graphql') return [200, { data: { account } }];
    if (path === '/api/soap')
      return [
        200,
        `<s:Envelope xmlns:s="${ENVELOPE}"><s:Body><Me><account>${account}</account></Me></s:Body></s:Envelope>`,
      ];
    return [200, { account }];
  }

  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    const sent = await text(request);
    const [status, body, more] =
      url === '/token' ? await token(new URLSearchParams(sent), headers.authorization) : api(url, headers, sent);
    const isText = typeof body === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/xml' : 'application/json', ...more });
    response.end(isText ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  vendor.url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  return vendor;
}
