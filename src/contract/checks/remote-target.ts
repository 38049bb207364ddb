import { isObject } from '../../catalog/json.js';
import { SetupError } from '../../catalog/setup-error.js';
import { type Fetch, send } from './requests.js';
import type { Target } from './target.js';

/** A deployed server. It is asked who the key is, so that a wrong address or key stops the run and fails no check. */
export async function remoteTarget(address: string, secret: string | undefined, fetch: Fetch): Promise<Target> {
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

  const credential = { secret, scopes: body.scopes as string[], canSend: false };
  return {
    url,
    credential: async () => credential,
    whyNotReal: (tool) =>
      tool.class === 'read' ? undefined : 'On a deployed server, only a read tool is sent valid arguments.',
    close: async () => {},
  };
}
