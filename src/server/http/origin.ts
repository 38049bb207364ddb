import { Failure } from '../../base/failures.js';

export const LOOPBACK_HOST = /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i;
export const LOOPBACK_ADDRESS = /^(::ffff:)?127\.|^::1$/;

/** The web applications of the major assistants. None serves its users' own scripts from these origins. */
const ASSISTANTS = new Set([
  'https://claude.ai',
  'https://claude.com',
  'https://chatgpt.com',
  'https://chat.openai.com',
  'https://platform.openai.com',
  'https://gemini.google.com',
  'https://copilot.microsoft.com',
  'https://chat.mistral.ai',
  'https://www.perplexity.ai',
  'https://grok.com',
  'https://vscode.dev',
  'https://insiders.vscode.dev',
]);

/** Whether a page at `origin` may call the MCP endpoint. `listed` is `mcp.origins`. */
export function isAllowedOrigin(origin: string, publicUrl: URL | undefined, listed: readonly string[] = []): boolean {
  return (
    origin === publicUrl?.origin ||
    LOOPBACK_HOST.test(origin.replace(/^https?:\/\//, '')) ||
    (publicUrl?.protocol === 'https:' && ASSISTANTS.has(origin)) ||
    listed.some((it) => asBrowsersWrite(it) === origin)
  );
}

/** `URL.origin` is "null" for an extension's or an app's own scheme. */
function asBrowsersWrite(origin: string): string | undefined {
  const url = URL.parse(origin);
  return url ? `${url.protocol}//${url.host}` : undefined;
}

/** A web page must not reach a server on loopback by pointing its own name at this machine. */
export function refuseRebinding(
  asked: { host: string; mayBeLocal: boolean },
  publicUrl: URL | undefined,
): Failure | undefined {
  const { host } = asked;
  if (LOOPBACK_HOST.test(host) || host.toLowerCase() === publicUrl?.host) return undefined;
  if (!asked.mayBeLocal) return undefined;
  return new Failure(
    'forbidden',
    'This Host is not allowed. Behind a proxy, set TOOLC_PUBLIC_URL to the address that clients use.',
  );
}
