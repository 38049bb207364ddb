import * as current from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';

export const SDKS = { '2.x': current, '1.x': { Client, StreamableHTTPClientTransport } };

/** The official MCP client, given only a URL. `held` is what it has stored, and where it last sent its person. */
export function assistant(url, { sdk = '2.x', name = 'Sample assistant', redirectUrl, fetch = undefined }) {
  const held = {};
  const get = (key) => () => held[key];
  const set = (key) => (value) => void Object.assign(held, { [key]: value });
  const authProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: name,
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_method: 'none',
    },
    state: () => 'sample-state',
    clientInformation: get('client'),
    saveClientInformation: set('client'),
    tokens: get('tokens'),
    saveTokens: set('tokens'),
    codeVerifier: get('verifier'),
    saveCodeVerifier: set('verifier'),
    discoveryState: get('discovery'),
    saveDiscoveryState: set('discovery'),
    redirectToAuthorization: set('signInAt'),
  };
  let transport;

  async function connect() {
    const mcp = new SDKS[sdk].Client({ name: 'test', version: '1' });
    transport = new SDKS[sdk].StreamableHTTPClientTransport(new URL(url), { authProvider, fetch });
    onTestFinished(() => mcp.close());
    await mcp.connect(transport);
    return mcp;
  }

  /** Does what has to fail for want of a sign-in, and gives the URL that the person is sent to. */
  async function begin(attempt = connect) {
    held.signInAt = undefined;
    const outcome = await attempt().catch((error) => error);
    if (!held.signInAt) throw new Error('The client asked for no sign-in.', { cause: outcome });
    return held.signInAt.href;
  }

  /** Takes the URL that the person came back to. */
  function finish(returned) {
    const { searchParams } = new URL(returned);
    return transport.finishAuth(sdk === '1.x' ? searchParams.get('code') : searchParams);
  }

  return { held, connect, begin, finish };
}
