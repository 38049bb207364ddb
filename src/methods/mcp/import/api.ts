// The entry in toolc.yaml through which imported tools reach their server.
import type { Api } from '../../../catalog/config.js';
import type { ImportContext } from '../../../importers/imported.js';
import { savedUrl } from '../../../importers/saved.js';

/** Nothing if the tools are to be handler stubs. A server has no say in an entry that exists. */
export function apiOf(
  { source, isUrl, baseUrl, command, declared, envPrefix }: ImportContext,
  title?: string,
): Api | undefined {
  if (command) return { ...(declared?.command && declared), ...command };
  if (declared?.baseUrl || (declared?.command && !baseUrl)) return declared;
  // An entry without an address is that of stubs, whose handlers may have taken the server's place.
  if (!baseUrl && (declared || !isUrl)) return undefined;
  const prefix = envPrefix(title);
  return {
    baseUrl: baseUrl ?? savedUrl(source, prefix),
    ...(process.env.MCP_TOKEN && { auth: { type: 'bearer', token: { env: `${prefix}_TOKEN` } } }),
  };
}
