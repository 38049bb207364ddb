// The JSON that the console's page asks for. Only a person's session opens it: no `Authorization` header is read.
import { type Context, Hono } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { Failure } from '../../base/failures.js';
import { type Env, needsSite } from '../people/app.js';
import { consoleCredentialOf } from '../people/person.js';
import { currentPerson } from '../people/sign-in.js';
import { appPage, callForApp } from './apps.js';
import { callTool } from './call.js';
import { problems, stackOf } from './diagnostics.js';
import { exportFile, exportItem, exportReport } from './exports.js';
import { offers, tryOffer } from './offers.js';
import { failedOf } from './outcomes.js';
import { overview, reloadId } from './overview.js';
import { recentCalls } from './recent-calls.js';
import type { ConsoleRequest, ConsoleServer } from './request.js';
import { searchTools } from './search.js';
import { visitTask } from './tasks.js';
import { toolDetail, toolRows } from './tools.js';
import { idOf } from './viewers.js';

const LOOKS_A_MINUTE = 1200;
const AS_JSON = { 'content-type': 'application/json' };

type ApiEnv = Env<ConsoleServer> & { Variables: { request: ConsoleRequest } };

export const api = new Hono<ApiEnv>();

function reply(c: Context<ApiEnv>, answer: string | Failure): Response {
  if (!(answer instanceof Failure)) return c.body(answer, 200, AS_JSON);
  c.header('retry-after', answer.retryAfter?.toString());
  return c.json(failedOf(answer, c.env.exchange.id), answer.status as ContentfulStatusCode);
}

api.use(needsSite);
api.use(async (c, next) => {
  const { server, exchange } = c.env;
  const { visit } = c.var;
  // On the exchange, so that a failure's answer has them too.
  exchange.headers.push('cache-control', 'no-store', 'x-content-type-options', 'nosniff');
  if (visit.isForeign) throw new Failure('forbidden', "Only the console's own page may ask this.");
  const person = await currentPerson(visit);
  if (!person) throw new Failure('unauthorized', 'You are not signed in.');
  const shownTo = c.req.header('x-console-person');
  if (shownTo && shownTo !== idOf(person))
    throw new Failure('unauthorized', 'Another account has signed in since this page was opened.');
  if (c.req.method === 'POST') visit.refuseForged(c.req.header('x-form-token'));
  else await visit.throttle({ [`looks by ${consoleCredentialOf(person)} of ${person.org}`]: LOOKS_A_MINUTE });
  const mode = c.req.query('mode') || (server.catalog.mode ?? 'all');
  c.set('request', { server, person, viewAs: c.req.query('as') ?? 'me', mode });
  await next();
});

api.get('/overview', async (c) => c.json(await overview(c.var.request, c.var.visit.formToken)));
api.get('/reload-id', (c) => c.json(reloadId(c.var.request)));
api.get('/tools', async (c) => c.json(await toolRows(c.var.request)));
api.get('/search', async (c) => c.json(await searchTools(c.var.request, c.req.query('q') ?? '')));
api.get('/tools/:tool', async (c) => c.json(await toolDetail(c.var.request, c.req.param('tool'))));
api.post('/tools/:tool', async (c) => reply(c, await callTool(c.var.request, c.env.exchange, c.req.param('tool'))));
api.post('/tools/:tool/answers', async (c) =>
  reply(c, await callTool(c.var.request, c.env.exchange, c.req.param('tool'), true)),
);
api.get('/tasks/:id', async (c) => reply(c, await visitTask(c.var.request, c.env.exchange, c.req.param('id'))));
for (const action of ['cancel', 'answer'] as const)
  api.post(`/tasks/:id/${action}`, async (c) =>
    reply(c, await visitTask(c.var.request, c.env.exchange, c.req.param('id'), action)),
  );
api.get('/offers/:kind', async (c) => c.json(await offers(c.var.request, c.env.exchange, c.req.param('kind'))));
api.post('/mcp', async (c) => reply(c, await tryOffer(c.var.request, c.env.exchange)));
api.get('/apps/:tool', (c) => appPage(c.var.request, c.req.param('tool')));
api.post('/app-calls', async (c) => reply(c, await callForApp(c.var.request, c.env.exchange)));
api.get('/exports/:format', async (c) => c.json(await exportReport(c.var.request, c.req.param('format'))));
api.get('/exports/:format/:tool', async (c) =>
  c.json(await exportItem(c.var.request, c.req.param('format'), c.req.param('tool'))),
);
api.get('/files/:format', async (c) => c.body(await exportFile(c.var.request, c.req.param('format')), 200, AS_JSON));
api.get('/problems', (c) => c.json(problems(c.var.request)));
api.get('/stacks/:request', async (c) => c.json(await stackOf(c.var.request, c.req.param('request'))));
api.get('/calls', async (c) => c.json(await recentCalls(c.var.request, c.req.query())));
