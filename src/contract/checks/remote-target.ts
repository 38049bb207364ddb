import { isObject, valueAt } from '../../base/json.js';
import { SetupError } from '../../base/setup-error.js';
import { type Fetch, rpc, send } from './requests.js';
import { type Target, whyNoNetwork } from './target.js';

/** A deployed server. It is asked who the key is, so that a wrong address or key stops the run and fails no check. */
export async function remoteTarget(
  address: string,
  { apiKey: secret, allowNetwork }: { apiKey?: string; allowNetwork?: boolean },
  fetch: Fetch,
): Promise<Target> {
  if (!/^https?:\/\//.test(address) || !URL.canParse(address))
    throw new SetupError('--url takes an address such as https://tools.example.com.');
  if (!secret) throw new SetupError('Set TOOLC_API_KEY to a key of that server. "toolc keys create" mints one.');
  const url = address.replace(/\/+$/, '');
  const { status, body } = await send(fetch, url, { path: '/v1/me', secret });
  if (status === 401)
    throw new SetupError(
      `${url} refuses the key in TOOLC_API_KEY. Check that it is one of that server's, and has not expired or been revoked.`,
    );
  if (status !== 200 || !isObject(body) || !Array.isArray(body.scopes)) {
    throw new SetupError(
      `${url}/v1/me answered ${status}, and not as toolc does. Give the address that /v1 stands under.`,
    );
  }
  const list = await send(fetch, url, { path: '/v1/ai/tools', secret });
  if (list.code?.endsWith('_limited'))
    throw new SetupError(
      'The key in TOOLC_API_KEY is limited to some resources, so it cannot use the routes that are checked. Use one without --limit.',
    );

  // A tool that reads here may write in the version that is deployed, so the server has to agree.
  const listed = await send(fetch, url, { path: '/v1/mcp?mode=all', secret, body: rpc('tools/list', {}) });
  const reads = new Set(
    [valueAt(listed.body, ['result', 'tools'])]
      .flat()
      .filter((item) => valueAt(item, ['annotations', 'readOnlyHint']) === true)
      .map((item) => valueAt(item, ['name'])),
  );

  const credential = { secret, scopes: body.scopes as string[], canSend: false };
  return {
    url,
    credential: async () => credential,
    whyNotReal(tool) {
      if (tool.class !== 'read') return 'On a deployed server, only a read tool is sent valid arguments.';
      if (!reads.has(tool.name)) return 'The server does not list it for this key as a read tool.';
      if (tool.rate) return 'On a deployed server, the checks would use up its rate.';
      return whyNoNetwork(tool, allowNetwork);
    },
    close: async () => {},
  };
}
