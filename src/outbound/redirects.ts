import { Failure } from '../base/failures.js';
import type { OutboundRequest, Reply } from './messages.js';
import { pairsOf } from './query.js';
import { isPage, isSignInForm, isSignInPage, leadsToSignIn } from './sign-in.js';

const MAX_REDIRECTS = 5;
/** These say that the request was not acted on here. A 302 or a 303 may come after it was. */
export const MOVED = [301, 307, 308];
const REDIRECTS = [...MOVED, 302, 303];
/** All other headers may hold a credential, under whatever name. */
const HARMLESS_HEADERS = ['accept', 'accept-language', 'user-agent'];
const SIGN_IN = "The service redirects to a sign-in page. Check the API's credentials.";

const failed = (message: string) => new Failure('upstream_error', message);
const isWrite = ({ effects, isSafe }: OutboundRequest) => effects !== undefined && !isSafe;
/** A tool that is not classed as a read may still only fetch, as stored tools often do. */
const isFetch = ({ method }: OutboundRequest) => method === 'GET' || method === 'HEAD';

export function isRedirect({ status, headers }: Reply): boolean {
  return REDIRECTS.includes(status) && typeof headers.location === 'string';
}

/** Follows `redirect` to its end. Throws if what is found there cannot be taken for the answer to `first`. */
export async function follow(
  first: OutboundRequest,
  redirect: Reply,
  send: (request: OutboundRequest) => Promise<Reply>,
): Promise<Reply> {
  let request = first;
  let reply = redirect;
  for (let redirects = 0; isRedirect(reply); redirects++) {
    if (redirects === MAX_REDIRECTS) throw failed('The service redirects without end.');
    const url = targetOf(request, String(reply.headers.location));
    if (isWrite(first) && leadsToSignIn(first.url, url)) throw failed(SIGN_IN);
    request = redirected(request, reply.status, url);
    reply = await send(request).catch((error) => {
      if (!(error instanceof Failure)) throw error;
      const message = `The service redirected the request elsewhere. ${error.message}`;
      throw new Failure('upstream_error', message, error.details);
    });
  }
  if (isSignInPage(first.url, reply)) throw failed(SIGN_IN);
  if (!isWrite(first)) return reply;
  if (reply.status >= 300 && !isWrite(request))
    throw failed(`The service took the request, but the address that it gave for the result answers ${reply.status}.`);
  if (reply.status < 300 && !isFetch(first) && isPage(reply))
    throw failed('The service redirects to a web page, which is no result.');
  return reply;
}

/** Some gateways answer a change with their sign-in page, and spare the redirect. */
export function refuseSignInForm(request: OutboundRequest, reply: Reply): void {
  if (reply.status < 300 && isWrite(request) && !isFetch(request) && isSignInForm(request.url, reply))
    throw failed("The service answers with a sign-in page. Check the API's credentials.");
}

function targetOf(request: OutboundRequest, header: string): URL {
  // A header's bytes arrive as Latin-1, and URL would encode each of them as a character of its own.
  const location = header.replace(/[\x80-\xff]/g, escape);
  if (!URL.canParse(location, request.url.href))
    throw failed('The service redirects to something that is not an address.');
  const url = new URL(location, request.url);
  // A redirect often repeats the query that it was sent.
  const secrets = request.secretParameters;
  if (secrets?.size) url.search = pairsOf(url, (name, value) => secrets.get(name) !== value).join('&');
  return url;
}

function redirected(request: OutboundRequest, status: number, url: URL): OutboundRequest {
  // Servers mean both "done, look there" and "ask there instead" by it. Fetching could fake a success, and repeating act twice.
  if (status === 302 && isWrite(request) && !isFetch(request))
    throw failed('The service answered with a redirect (302), which does not say whether it acted.');
  const becomesGet = request.method !== 'HEAD' && (status === 303 || (status < 303 && request.method === 'POST'));
  // A write that was moved has not been done, and fetching its new address would look as if it had.
  if (becomesGet && status === 301) throw failed("The service has moved. The tool's address must be changed.");
  const next = becomesGet ? { ...request, url, method: 'GET', body: undefined, isSafe: true } : { ...request, url };
  const isForeign = url.origin !== request.url.origin;
  if (isForeign && !isFetch(next))
    throw failed('The service redirects to another origin, where the request is not sent.');
  const isKept = (name: string) =>
    isForeign ? HARMLESS_HEADERS.includes(name) : !becomesGet || name !== 'content-type';
  return {
    ...next,
    secretParameters: isForeign ? undefined : next.secretParameters,
    body: isForeign ? undefined : next.body,
    headers: Object.fromEntries(Object.entries(request.headers).filter(([name]) => isKept(name))),
  };
}
