// The provider refuses much that real clients send and that does no harm. It is given each request in a tidy form.
// Nothing here touches PKCE or a redirect URI, and another server's `resource` is passed on to be refused.
import { unescape as decode } from 'node:querystring';
import type { HonoRequest } from 'hono';
import type { AdapterPayload } from 'oidc-provider';
import { Failure } from '../../base/failures.js';
import { isObject } from '../../base/json.js';
import { ExpiringRecords } from '../../store/expiring-records.js';
import type { Visit } from '../people/visit.js';

/** The rest, such as `nonce` and `max_age`, are for ID tokens, of which there are none. */
const OF_AUTHORIZATION = new Set([
  ...['client_id', 'redirect_uri', 'response_type', 'response_mode', 'state', 'scope', 'resource'],
  ...['code_challenge', 'code_challenge_method', 'request', 'request_uri'],
]);

/** A token is for the whole server, by whichever of its addresses a client names it. */
function isThisServer(resource: string, site: string): boolean {
  const url = URL.parse(resource);
  return ['', '/v1/mcp', '/v1/ai/tools'].some(
    (path) => `${url?.origin}${url?.pathname.replace(/\/+$/, '')}` === site + path,
  );
}

/** Each value once, with this server under one name, and only the scopes that `isKept` takes. */
function tidy(sent: URLSearchParams, site: string, isKept: (scope: string) => boolean): URLSearchParams {
  const values = new Map<string, Set<string>>();
  for (const [name, value] of sent) {
    const meant = name === 'resource' && isThisServer(value, site) ? site : value;
    if (value !== '') values.set(name, (values.get(name) ?? new Set<string>()).add(meant));
  }
  const scopes = [...(values.get('scope') ?? [])].flatMap((list) => list.split(/[\s,+]+/)).filter(isKept);
  values.set('scope', new Set(scopes.length > 0 ? [scopes.join(' ')] : []));
  return new URLSearchParams([...values].flatMap(([name, all]) => [...all].map((it): [string, string] => [name, it])));
}

export function authorizationQuery(query: string, { site, server }: Visit): string {
  const sent = [...new URLSearchParams(query)];
  // The consent page is shown whatever the prompt, unless the client forbids any page.
  const kept = sent.filter(([name, value]) => OF_AUTHORIZATION.has(name) || (name === 'prompt' && value === 'none'));
  return String(tidy(new URLSearchParams(kept), site, (scope) => Object.hasOwn(server.catalog.scopes, scope)));
}

/** For the token and revocation routes. */
export async function tokenRequest(request: HonoRequest, { site, server }: Visit): Promise<Request> {
  const sent = await fieldsOf(request);
  const token = sent.get('refresh_token');
  const held = token
    ? (await new ExpiringRecords<AdapterPayload>(server.store, 'RefreshToken').find(token))?.content
    : undefined;
  // A refresh often repeats what the client first asked for, which may be more than its person gave.
  const granted = held?.scope?.split(' ').filter((scope) => Object.hasOwn(server.catalog.scopes, scope)) ?? [];
  const form = tidy(sent, site, (scope) => granted.includes(scope));
  const clientId = basicUserOf(request) || held?.clientId;
  if (clientId && !form.has('client_id')) form.set('client_id', clientId);
  const body = String(form);
  const headers = { 'content-type': 'application/x-www-form-urlencoded', 'content-length': String(body.length) };
  return new Request(request.url, { method: 'POST', headers, body });
}

async function fieldsOf(request: HonoRequest): Promise<URLSearchParams> {
  const text = await request.text();
  if (!/^application\/json/i.test(request.header('content-type') ?? '')) return new URLSearchParams(text);
  // The parser's message quotes the body, which may hold a token.
  const body: unknown = await request.json().catch(() => undefined);
  if (!isObject(body)) throw new Failure('bad_request', 'the body is not a JSON object');
  return new URLSearchParams(Object.entries(body).filter((it): it is [string, string] => typeof it[1] === 'string'));
}

/** Every client is public, so the password beside its id proves nothing. An id that is a URL has colons of its own. */
function basicUserOf(request: HonoRequest): string {
  const [, encoded = ''] = /^basic +(\S+)$/i.exec(request.header('authorization') ?? '') ?? [];
  return decode(String(Buffer.from(encoded, 'base64')).replace(/:[^:]*$/, ''));
}
