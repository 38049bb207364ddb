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
import { Failure } from '../../base/failures.js';
import { idleTimeoutMs } from '../../server/adapters/bind.js';
import { readBody, rewrite } from '../../server/adapters/node-body.js';
import type { Forward } from './servers.js';
import { isSubscription, relayEvents } from './subscription.js';

const UNANSWERED = JSON.stringify({
  error: 'Bad Gateway',
  message: 'The project is not being served, or its process ended. See what "toolc dev" has printed.',
  code: 'upstream_error',
  request_id: '',
});

const REVIVAL_MS = 500;
const MAX_SUBSCRIPTION_BYTES = 1024 * 1024;

export type Intercept = (request: IncomingMessage, response: ServerResponse, url: URL | undefined) => boolean;

/**
 * Keeps clients' connections open across reloads. `route` says when, and to which server, each request goes on,
 * unless `intercept` has answered it.
 */
export function createProxy(route: (forward: Forward) => void, intercept: Intercept): Server {
  const idleMs = idleTimeoutMs();
  const agent = new Agent({ keepAlive: true, timeout: idleMs / 2 });
  return createServer({ keepAliveTimeout: idleMs }, (request, response) => {
    const { method, url: path, headers } = request;
    const fail = () =>
      response.headersSent
        ? response.destroy()
        : response.writeHead(502, { 'content-type': 'application/json' }).end(UNANSWERED);
    const sendTo = (url: URL, more?: object) =>
      send({ agent, host: url.hostname, port: url.port, method, path, headers: { ...headers, ...more } });
    const begin = ({ statusCode, headers: { connection, ...kept } }: IncomingMessage) =>
      response.writeHead(statusCode as number, kept);

    /** A subscription is to outlast reloads, so it is sent again to each new process. */
    function subscribe(body: Buffer, lastEventId?: string): void {
      route(async (url, replaced) => {
        if (!url || response.destroyed) return void fail();
        const onward = sendTo(url, lastEventId ? { 'last-event-id': lastEventId } : {});
        const leave = () => onward.destroy();
        response.on('close', leave);
        const answer = await new Promise<IncomingMessage | undefined>((resolve) =>
          onward
            .on('response', resolve)
            .on('error', () => resolve(undefined))
            .end(body),
        );
        if (!answer) return void fail();
        if (answer.headers['content-type'] !== 'text/event-stream')
          return void (response.headersSent ? response.end() : pipeline(answer, begin(answer), () => {}));
        if (!response.headersSent) begin(answer).flushHeaders();
        const id = await relayEvents(answer, response, replaced);
        response.off('close', leave);
        if (answer.complete) response.end();
        else if (replaced?.aborted) subscribe(body, id ?? lastEventId);
        // A handler has ended the process, which `route` must have time to learn.
        else setTimeout(subscribe, REVIVAL_MS, body, id ?? lastEventId);
      });
    }

    if (isSubscription(request))
      return void readBody(request, MAX_SUBSCRIPTION_BYTES, undefined, (bytes) => bytes, rewrite).then((body) =>
        body instanceof Failure ? response.writeHead(body.status).end(body.message) : subscribe(body),
      );
    route(async (url) => {
      if (intercept(request, response, url)) return;
      if (!url || response.destroyed) return void fail();
      const onward = sendTo(url).on('response', (answer) => pipeline(answer, begin(answer), () => {}));
      request.pipe(onward.on('error', fail));
      // A client that leaves cancels its call.
      await finished(response).catch(() => onward.destroy());
    });
  });
}
