import { unescape as decodeSegment } from 'node:querystring';
import { Failure } from '../../base/failures.js';
import { jsonInSteps } from '../../base/steps.js';
import { refuseLimits, refuseScopes } from '../../runtime/gate.js';
import type { Answered } from '../../server/routes/route.js';
import { operationsOn } from './connections.js';
import { executeTool } from './execute.js';
import { importSchema } from './import.js';
import type { Operation } from './operations.js';
import type { Request } from './request.js';
import { createTool, deleteTool, getTool, listTools, updateTool } from './tools.js';

const apis = operationsOn('api');
const providers = operationsOn('provider');

/** Each gives the answer's `data`. */
const MANAGING: Record<Exclude<Operation['id'], 'executeTool'>, (request: Request) => Promise<object>> = {
  listTools,
  createTool,
  getTool,
  updateTool,
  deleteTool,
  listApis: apis.list,
  createApi: apis.create,
  getApi: apis.get,
  updateApi: apis.update,
  deleteApi: apis.remove,
  importSchema,
  listProviders: providers.list,
  createProvider: providers.create,
  getProvider: providers.get,
  updateProvider: providers.update,
  deleteProvider: providers.remove,
};

export async function answer({ id, scopes, status }: Operation, request: Request): Promise<Answered> {
  const { exchange, caller, context, orgId } = request;
  if (orgId !== undefined && decodeSegment(orgId) !== caller.org)
    return new Failure('forbidden', 'The credential belongs to another organization.');
  if (id === 'executeTool') return executeTool(request);
  const refusal = refuseLimits(caller) ?? refuseScopes(caller, [...scopes]);
  if (refusal) return refusal;
  const body = { success: true, data: await MANAGING[id](request) };
  // A page of large definitions comes to megabytes.
  const { listing, time } = context.tenants.of(caller.org);
  exchange.json(status, await listing(() => time.inSlices(jsonInSteps(body, 3))));
}
