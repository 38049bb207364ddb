import { Failure } from '../../base/failures.js';
import { getOwn } from '../../base/json.js';
import type { Core } from '../../server/core.js';
import type { Exchange } from '../../server/exchange.js';
import { consoleCredentialOf } from '../people/person.js';
import { currentPerson } from '../people/sign-in.js';
import { NO_SITE, Visit } from '../people/visit.js';
import { callTool } from './call.js';
import { exportFile, exportItem, exportReport } from './exports.js';
import { overview, reloadId } from './overview.js';
import { recentCalls } from './recent-calls.js';
import type { Endpoint } from './request.js';
import { toolDetail, toolRows } from './tools.js';

const LOOKS_A_MINUTE = 1200;

const ENDPOINTS: Record<string, Endpoint> = {
  'GET overview': overview,
  'GET reload-id': reloadId,
  'GET tools': toolRows,
  'GET tools/*': toolDetail,
  'POST tools/*': callTool,
  'GET exports/*': exportReport,
  'GET exports/*/*': exportItem,
  'GET files/*': exportFile,
  'GET calls': recentCalls,
};

/** The JSON that the console's page asks for. Only a person's session opens it: no `Authorization` header is read. */
export async function answerApi(exchange: Exchange, core: Core, path: string[]): Promise<void> {
  exchange.headers.push('cache-control', 'no-store', 'x-content-type-options', 'nosniff');
  const answer = exchange.site ? await dispatch(new Visit(exchange, core), path) : NO_SITE;
  if (answer instanceof Failure) exchange.fail(answer);
  else exchange.json(200, Buffer.isBuffer(answer) ? answer : JSON.stringify(answer));
}

async function dispatch(visit: Visit, [first, ...names]: string[]): Promise<unknown> {
  const { exchange, core } = visit;
  const { method, headers } = exchange.request;
  if (visit.isForeign) return new Failure('forbidden', "Only the console's own page may ask this.");
  const person = await currentPerson(visit);
  if (!person) return new Failure('unauthorized', 'You are not signed in. Reload the page to sign in.');
  const endpoint = getOwn(ENDPOINTS, `${method} ${first}${'/*'.repeat(names.length)}`);
  if (!endpoint) return new Failure('not_found', 'There is no such route.');
  if (method === 'POST') visit.refuseForged(headers['x-form-token']);
  else await visit.throttle({ [`looks by ${consoleCredentialOf(person)} of ${person.org}`]: LOOKS_A_MINUTE });
  return endpoint({ exchange, core, visit, person }, ...names);
}
