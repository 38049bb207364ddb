import { spendSignInLink } from '../../store/sign-in-links.js';
import { answerWith, asPage, createApp, type Env } from '../people/app.js';
import { DEVELOPER } from '../people/person.js';
import { currentPerson, signedIn, startSession, unlessDeveloping } from '../people/sign-in.js';
import type { Visit } from '../people/visit.js';
import { api } from './api.js';
import { assets } from './assets.js';
import { CONSOLE_HEADERS, consolePage } from './page.js';
import type { ConsoleServer } from './request.js';

const app = createApp<Env<ConsoleServer>>().route('/console/api', api).route('/console/assets', assets);

app.all('/console', asPage, async (c) => {
  const { visit } = c.var;
  const { isDev } = visit.server.mode;
  const code = c.req.query('code');
  if (isDev && code !== undefined && c.req.method === 'GET') return followLink(visit, code);
  const person = await signedIn(visit, unlessDeveloping(visit, 'Sign in to use the console.'));
  return person instanceof Response ? person : c.html(consolePage(visit), 200, CONSOLE_HEADERS);
});

export const answer = answerWith(app);

async function followLink(visit: Visit, code: string): Promise<Response> {
  if (await spendSignInLink(visit.server.store, code)) {
    await startSession(visit, DEVELOPER);
    visit.record('sign-in', { org: 'default', subject: DEVELOPER });
  } else if (!(await currentPerson(visit)))
    return visit.tell(401, 'This link no longer works', 'Press Enter where "toolc dev" is running to get another.');
  return visit.redirect(visit.url);
}
