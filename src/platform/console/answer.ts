import { Failure } from '../../base/failures.js';
import type { Core } from '../../server/core.js';
import type { Exchange } from '../../server/exchange.js';
import { DEVELOPER } from '../people/person.js';
import { currentPerson, signedIn, startSession } from '../people/sign-in.js';
import { type Visit, visiting } from '../people/visit.js';
import { answerApi } from './api.js';
import { sendAsset } from './assets.js';
import { spendSignInLink } from './link.js';
import { showConsole } from './page.js';

/** Answers all that is below /console. */
export async function answer(exchange: Exchange, core: Core): Promise<void> {
  const [, , part = '', ...rest] = exchange.path.split('/');
  if (part === 'api') return answerApi(exchange, core, rest);
  if (part === 'assets') return sendAsset(exchange, rest.join('/'));
  if (part !== '') return exchange.fail(new Failure('not_found', 'There is no such route.'));
  return visiting(exchange, core, async (visit) => {
    const { isDev } = core.mode;
    const code = new URLSearchParams(exchange.query).get('code');
    if (isDev && code !== null && exchange.request.method === 'GET') return followLink(visit, code);
    const purpose = isDev
      ? 'Open the link that "toolc dev" printed, or sign in as one of the users.'
      : 'Sign in to use the console.';
    if (await signedIn(visit, purpose)) showConsole(visit);
  });
}

async function followLink(visit: Visit, code: string): Promise<void> {
  if (await spendSignInLink(visit.core.store, code)) {
    await startSession(visit, DEVELOPER);
    visit.record('sign-in', { org: 'default', subject: DEVELOPER });
  } else if (!(await currentPerson(visit)))
    return visit.tell(401, 'This link no longer works', 'Press Enter where "toolc dev" is running to get another.');
  visit.redirect(visit.url);
}
