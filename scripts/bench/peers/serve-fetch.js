import { announce, authenticate, settings } from './workload.js';

/** Serves a peer's fetch handler to authenticated requests: on Bun's own server, or on Hono's adapter for Node. */
export async function serveFetch(handle) {
  const answer = (request, headers) => {
    const authInfo = authenticate(headers);
    return authInfo ? handle(request, authInfo) : new Response(null, { status: 401 });
  };
  const address = { hostname: settings.host, port: settings.port };
  if (globalThis.Bun) {
    const headersOf = ({ headers }) => ({
      authorization: headers.get('authorization') ?? undefined,
      host: headers.get('host') ?? undefined,
      origin: headers.get('origin') ?? undefined,
    });
    Bun.serve({ ...address, fetch: (request) => answer(request, headersOf(request)) });
    return announce();
  }
  const { serve } = await import('@hono/node-server');
  serve({ ...address, fetch: (request, { incoming }) => answer(request, incoming.headers) }, announce);
}
