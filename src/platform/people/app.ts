// What is off the call path is a Hono app. A page is a route of one, behind `asPage`.
import { Hono, type MiddlewareHandler } from 'hono';
import { html } from 'hono/html';
import { Failure } from '../../base/failures.js';
import { failureFromError } from '../../runtime/internal-errors.js';
import type { Exchange } from '../../server/http/exchange.js';
import { notice } from './html.js';
import { NO_SITE, type PageServer, Visit } from './visit.js';

export interface Env<Server extends PageServer = PageServer> {
  Bindings: { server: Server; exchange: Exchange };
  Variables: { visit: Visit };
}

/** An app whose routes each have a `visit`. It routes by the path as the route table does: undecoded, less a last slash. */
export function createApp<E extends Env = Env>(pathOf = (path: string) => path): Hono<E> {
  const app = new Hono<E>({ getPath: (_, options) => pathOf(options?.env?.exchange.path.replace(/\/$/, '') ?? '') });
  app.use((c, next) => {
    c.set('visit', new Visit(c, c.env.server, c.env.exchange));
    return next();
  });
  app.notFound(() => {
    throw new Failure('not_found', 'There is no such route.');
  });
  return app.onError((error) => {
    throw error;
  });
}

/** The app, as the route table calls it. What it throws is answered as on any other route. */
export function answerWith<E extends Env>(app: Hono<E>, bodyLimit?: number) {
  return (exchange: Exchange, server: E['Bindings']['server']): Promise<void> =>
    exchange
      .delegate((request) => app.fetch(request, { server, exchange }), bodyLimit)
      .catch((error) => exchange.fail(failureFromError(error, exchange.id, server.log)));
}

export const needsSite: MiddlewareHandler<Env> = (c, next) => (c.var.visit.site ? next() : Promise.reject(NO_SITE));

/** Answers any failure of the route with a page. */
export const asPage: MiddlewareHandler<Env> = async (c, next) => {
  try {
    await needsSite(c, next);
  } catch (error) {
    const { status, message, retryAfter } = failureFromError(error, c.env.exchange.id, c.env.server.log);
    c.header('retry-after', retryAfter?.toString());
    const { visit } = c.var;
    const back = c.req.method === 'POST' && visit.site && html`<p><a href="${visit.url}">Open the page again</a></p>`;
    return visit.show(status, 'That did not work', html`${notice('That did not work', message)}${back}`);
  }
};
