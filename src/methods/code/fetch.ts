import { Failure } from '../../base/failures.js';
import { isSettableHeader } from '../../base/headers.js';
import { isObject, mapValues } from '../../base/json.js';
import type { Abortable } from '../../limits/cancellation.js';
import type { Actor } from '../../outbound/actor.js';
import type { Effects } from '../../outbound/effects.js';
import type { KeyFor } from '../../outbound/idempotency-key.js';
import { SAFE_METHODS } from '../../outbound/messages.js';
import { exactTextOf, textOf } from '../../outbound/replies.js';
import type { Service } from '../../outbound/service.js';
import type { FetchLog } from './fetch-log.js';
import type { FetchedReply } from './messages.js';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];

function misuse(reason: string): Failure {
  return new Failure('unprocessable', `fetch: ${reason}.`);
}

/** What one call's requests share. */
interface Shared {
  signal: Abortable;
  effects: Effects | undefined;
  actor: Actor | undefined;
  keyFor: KeyFor;
  fetchLog: FetchLog;
}

/** Makes a request that the sandbox asked for. */
export async function fetchFor(
  service: Service,
  request: string,
  { signal, effects, actor, keyFor, fetchLog }: Shared,
): Promise<FetchedReply> {
  const { url, method = 'GET', headers = {}, body } = JSON.parse(request) as Record<string, unknown>;
  const verb = String(method).toUpperCase();
  if (!METHODS.includes(verb)) throw misuse(`the method must be one of ${METHODS.join(', ')}`);
  if (body != null && typeof body !== 'string') throw misuse('the body must be a string');
  if (!isObject(headers)) throw misuse('the headers must be an object');
  const fields = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), String(value)] as const);
  const reserved = fields.find(([name]) => !isSettableHeader(name));
  if (reserved) throw misuse(`the header ${reserved[0]} cannot be set`);

  const address = locate(String(url), service);
  const reply = await service.request({
    url: address,
    idempotencyKey: keyFor(verb, address),
    method: verb,
    headers: Object.fromEntries(fields),
    body: body ?? undefined,
    signal,
    effects,
    actor,
    isSafe: SAFE_METHODS.includes(verb),
  });
  fetchLog.answered(`${verb} ${address}`, reply);
  // A service may repeat its credentials, which a tenant's code must not see if they are the project's.
  const shown = (text: string) => (service.access === 'shared' ? service.secrets.scrub(text) : text);
  const text = reply.status >= 300 ? textOf(reply) : exactTextOf(reply);
  return {
    // The query may hold the API's key.
    url: shown(reply.url.origin + reply.url.pathname),
    status: reply.status,
    headers: mapValues(reply.headers, (value) => shown([value].flat().join(', '))),
    text: text && shown(text),
  };
}

function locate(url: string, service: Service): URL {
  if (URL.canParse(url)) return new URL(url);
  // Without an API, `endpoint` would trust the address, which is right only for one that a definition names.
  if (!service.base) throw misuse('the address must be a whole URL, as the tool has no API');
  return service.endpoint(url);
}
