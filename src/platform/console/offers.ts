// What a project offers beside tools: resources to read, and prompts to fill in.
import { Failure } from '../../base/failures.js';
import { getOwn, isObject } from '../../base/json.js';
import { UriTemplate } from '../../base/uri-template.js';
import type { Catalog } from '../../catalog/model.js';
import { refuseLimits } from '../../runtime/gate.js';
import type { Exchange } from '../../server/http/exchange.js';
import { admit, reserveAnswer } from './admission.js';
import { askMcp, NOT_SERVED } from './mcp.js';
import type { ConsoleRequest } from './request.js';
import type { Offer, OfferKind } from './shapes.js';
import { callerOf, chosenViewer } from './viewers.js';

/** Each kind's lists, by the member of the result that holds the items. */
const LISTS: Record<OfferKind, Record<string, string>> = {
  resources: { resources: 'resources/list', resourceTemplates: 'resources/templates/list' },
  prompts: { prompts: 'prompts/list' },
};

/** Tools are not among these: they run by `callTool`, which sends a write's key. */
const METHODS = ['resources/read', 'prompts/get', 'completion/complete'];

type Listed = Omit<Offer, 'arguments'> & Partial<Offer> & { uriTemplate?: string };

export function offerKinds({ tools, prompts }: Catalog): OfferKind[] {
  const has = { resources: tools.some((tool) => tool.resource), prompts: Boolean(prompts?.length) };
  return (Object.keys(has) as OfferKind[]).filter((kind) => has[kind]);
}

/** What the chosen viewer is listed. A list runs nothing, so it may be asked for with another's grant. */
export async function offers(request: ConsoleRequest, exchange: Exchange, kind: string): Promise<Offer[]> {
  const lists = getOwn(LISTS, kind);
  if (!lists) throw NOT_SERVED;
  const { scopes, limits } = (await chosenViewer(request)).grant;
  const viewer = { ...callerOf(request.person), scopes, limits };
  if (refuseLimits(viewer)) return [];
  const listed: Listed[] = [];
  for (const [member, method] of Object.entries(lists)) {
    const result = await askMcp(request.server, exchange, viewer, method);
    if (result instanceof Failure) throw result;
    listed.push(...(result[member] as Listed[]));
  }
  // An app's page is shown with its tool.
  return listed.filter(({ uri }) => !uri?.startsWith('ui://')).map(offerOf);
}

function offerOf({ name, title, description, mimeType, uriTemplate, uri = uriTemplate, ...prompt }: Listed): Offer {
  const template = uri === undefined ? undefined : new UriTemplate(uri);
  const variables = template?.variables.map((name) => ({ name, required: !template.query.includes(name) }));
  return { name, title, description, uri, mimeType, arguments: variables ?? prompt.arguments ?? [] };
}

/** Reads, fills in or completes as the signed-in person, and gives MCP's result as JSON. */
export async function tryOffer(request: ConsoleRequest, exchange: Exchange): Promise<string | Failure> {
  const caller = await admit(request, exchange);
  const body = await exchange.readJson(request.server.bodyLimit);
  if (body instanceof Failure) return body;
  if (!isObject(body) || !METHODS.includes(body.method as string) || !isObject(body.params))
    return new Failure('bad_request', `The body needs params, and one of the methods ${METHODS.join(', ')}.`);
  const result = await askMcp(request.server, exchange, caller, body.method as string, body.params);
  return result instanceof Failure ? result : reserveAnswer(exchange, JSON.stringify(result));
}
