// The provider refuses much that real clients send and that does no harm. It is given each request in a tidy form.
// Nothing here touches PKCE or a redirect URI, and another server's `resource` is passed on to be refused.
import { unescape as decode } from 'node:querystring';
import { Readable } from 'node:stream';
import type { AdapterPayload } from 'oidc-provider';
import { Failure } from '../../base/failures.js';
import { isObject } from '../../base/json.js';
import type { Catalog } from '../../catalog/model.js';
import type { Incoming } from '../../server/body.js';
import type { Core } from '../../server/core.js';
import type { Exchange } from '../../server/exchange.js';
import { ExpiringRecords } from '../../store/expiring-records.js';

const LARGEST_BODY = 56 * 1024;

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

export function authorizationQuery(query: string, site: string, { scopes }: Catalog): string {
  const sent = [...new URLSearchParams(query)];
  // The consent page is shown whatever the prompt, unless the client forbids any page.
  const kept = sent.filter(([name, value]) => OF_AUTHORIZATION.has(name) || (name === 'prompt' && value === 'none'));
  return String(tidy(new URLSearchParams(kept), site, (scope) => Object.hasOwn(scopes, scope)));
}

/** For the token and revocation routes. */
export async function tokenRequest(exchange: Exchange, site: string, core: Core): Promise<Incoming | Failure> {
  const sent = await fieldsOf(exchange);
  if (sent instanceof Failure) return sent;
  const token = sent.get('refresh_token');
  const held = token
    ? (await new ExpiringRecords<AdapterPayload>(core.store, 'RefreshToken').find(token))?.content
    : undefined;
  // A refresh often repeats what the client first asked for, which may be more than its person gave.
  const granted = held?.scope?.split(' ').filter((scope) => Object.hasOwn(core.catalog.scopes, scope)) ?? [];
  const form = tidy(sent, site, (scope) => granted.includes(scope));
  const clientId = basicUserOf(exchange.request) || held?.clientId;
  if (clientId && !form.has('client_id')) form.set('client_id', clientId);
  return posting(form, exchange.request);
}

async function fieldsOf(exchange: Exchange): Promise<URLSearchParams | Failure> {
  if (!/^application\/json/i.test(exchange.request.headers['content-type'] ?? ''))
    return exchange.readForm(LARGEST_BODY);
  const body = await exchange.readJson(LARGEST_BODY);
  // The parser's message quotes the body, which may hold a token.
  if (body instanceof Failure || !isObject(body)) return new Failure('bad_request', 'the body is not a JSON object');
  return new URLSearchParams(Object.entries(body).filter((it): it is [string, string] => typeof it[1] === 'string'));
}

/** Every client is public, so the password beside its id proves nothing. An id that is a URL has colons of its own. */
function basicUserOf({ headers }: Incoming): string {
  const [, encoded = ''] = /^basic +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
  return decode(String(Buffer.from(encoded, 'base64')).replace(/:[^:]*$/, ''));
}

/** The provider reads a body only from a request's own stream. */
function posting(form: URLSearchParams, { method, socket }: Incoming): Incoming {
  const body = Buffer.from(String(form));
  const headers = { 'content-type': 'application/x-www-form-urlencoded', 'content-length': String(body.length) };
  return Object.assign(Readable.from([body]), { method, socket, headers }) as unknown as Incoming;
}
