import { CONNECT_PATH } from '../../runtime/connections/links.js';
import { answerWith, asPage, createApp } from '../people/app.js';
import { callbackPage, callbackPath } from './callback.js';
import { connectPage } from './page.js';

const app = createApp()
  .all(callbackPath(':api'), asPage, (c) => callbackPage(c.var.visit, c.req.param('api') ?? '', c.req.query()))
  .all(`${CONNECT_PATH}/:api/:holder`, asPage, (c) =>
    connectPage(c.var.visit, c.req.param('api'), c.req.param('holder')),
  )
  .all('*', asPage, (c) =>
    c.var.visit.tell(
      404,
      'This link is not whole',
      'Check that all of it was copied, or ask your assistant for it again.',
    ),
  );

export const answer = answerWith(app);
