import type { Exchange } from './exchange.js';

const EXPOSED =
  'www-authenticate, retry-after, x-request-id, x-ratelimit-limit, x-ratelimit-remaining, x-idempotent-replayed';

/** Lets a page at `origin` read the answer, though never one to a request with cookies. An application's own CORS stands. */
export function allowOrigin(exchange: Exchange, origin: string): void {
  if (exchange.hasHeader('access-control-allow-origin')) return;
  exchange.appendHeader('access-control-allow-origin', origin);
  exchange.appendHeader('access-control-expose-headers', EXPOSED);
  if (origin !== '*') exchange.appendHeader('vary', 'origin');
}

/** Answers the request if it is a browser's preflight, and says whether it was. */
export function answerPreflight(exchange: Exchange): boolean {
  if (exchange.method !== 'OPTIONS' || !exchange.header('origin') || !exchange.header('access-control-request-method'))
    return false;
  // MCP clients try GET and DELETE, and must be able to read the 405. The `Mcp-Param-*` headers cannot be listed ahead.
  exchange.headers.push('access-control-allow-methods', 'GET, POST, DELETE', 'access-control-max-age', '7200');
  exchange.send(
    204,
    undefined,
    'access-control-allow-headers',
    exchange.header('access-control-request-headers') ?? '*',
  );
  return true;
}
