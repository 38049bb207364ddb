import { Failure } from '../../base/failures.js';
import type { Core } from '../core.js';
import { handle, NO_SUCH_ROUTE } from '../routes/router.js';
import { idleTimeoutMs } from './bind.js';
import { FetchExchange } from './fetch.js';
import { type HostInfo, mountOf } from './fetch-hosts.js';
import { pathAndQuery } from './node.js';

/** Hosts differ in what they pass after the request. */
export type FetchHandler = (request: Request, ...more: unknown[]) => Promise<Response>;

const BAD_HOST = new Failure('bad_request', 'The Host header must be a name or an address, with or without a port.');
const UNKNOWN_MOUNT =
  "Hono's mount hides the path that toolc is served under, which links and OAuth need. Give it as the option basePath.";

export function fetchHandler(core: Core): FetchHandler {
  const { basePath, publicUrl, options, log } = core;
  let needsNoWarning = (publicUrl?.pathname ?? '/') !== '/';

  /** Puts back what Hono's `mount` took off the URL. */
  function remount(target: string, info: HostInfo): { target: string; mount: string | undefined } {
    const mount = mountOf(target, info);
    if (mount !== undefined) return { target: mount + target, mount };
    if (options.basePath !== undefined)
      return { target: target.startsWith(`${basePath}/`) ? target : basePath + target, mount: '' };
    if (!needsNoWarning) log.error(UNKNOWN_MOUNT);
    needsNoWarning = true;
    return { target, mount };
  }

  // A wrong value is told at start, and not at the first long answer.
  idleTimeoutMs();
  return (request, ...more) =>
    new Promise((respond) => {
      if (typeof request?.headers?.get !== 'function')
        throw new TypeError(
          "tools.fetch takes a Request. In Hono, that is c.req.raw; Node's own goes to tools itself.",
        );
      // Bun's URL is only the path, if the client named no host.
      const target = pathAndQuery(request.url).replace(/#.*/, '');
      const info = (more[0] ?? {}) as HostInfo;
      // Only `mount` passes two more arguments.
      const place = more.length > 1 ? remount(target, info) : { target, mount: '' };
      const exchange = new FetchExchange(core, { request, info, ...place }, respond);
      // Deno makes the URL by joining the two, so such a Host would choose a route that no proxy has seen.
      if (/[/\\?#]/.test(exchange.header('host') ?? '')) return exchange.fail(BAD_HOST);
      const answering = handle(core, exchange);
      if (!answering) return exchange.fail(NO_SUCH_ROUTE);
      options.waitUntil?.(answering.then(() => core.observer.trail.written()));
    });
}
