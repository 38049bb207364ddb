import {
  Agent,
  createServer,
  type IncomingMessage,
  type Server,
  type ServerResponse,
  request as send,
} from 'node:http';
import { pipeline } from 'node:stream';
import { finished } from 'node:stream/promises';
import { idleTimeoutMs } from '../../server/adapters/bind.js';

const UNANSWERED = JSON.stringify({
  error: 'Bad Gateway',
  message: 'The project is not being served, or its process ended. See what "toolc dev" has printed.',
  code: 'upstream_error',
  request_id: '',
});

type Forward = (url: URL | undefined) => Promise<void>;
export type Intercept = (request: IncomingMessage, response: ServerResponse, url: URL | undefined) => boolean;

/**
 * Keeps clients' connections open across reloads. `route` says when, and to which server, each request goes on,
 * unless `intercept` has answered it.
 */
export function createProxy(route: (forward: Forward) => void, intercept: Intercept): Server {
  const idleMs = idleTimeoutMs();
  const agent = new Agent({ keepAlive: true, timeout: idleMs / 2 });
  return createServer({ keepAliveTimeout: idleMs }, (request, response) =>
    route(async (url) => {
      if (intercept(request, response, url)) return;
      const fail = () =>
        response.headersSent
          ? response.destroy()
          : response.writeHead(502, { 'content-type': 'application/json' }).end(UNANSWERED);
      if (!url || response.destroyed) return void fail();
      const { method, url: path, headers } = request;
      const onward = send({ agent, host: url.hostname, port: url.port, method, path, headers }, (answer) => {
        const { connection, ...kept } = answer.headers;
        pipeline(answer, response.writeHead(answer.statusCode as number, kept), () => {});
      });
      request.pipe(onward.on('error', fail));
      // A client that leaves cancels its call.
      await finished(response).catch(() => onward.destroy());
    }),
  );
}
