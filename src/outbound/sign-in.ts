import type { Reply } from './messages.js';

// A service that has lost a session often gives a page that asks for one, or a redirect to it, and that page's status is 200.

const SIGN_IN_PATH = /\/((log|sign)[-_]?(in|on)|sso|authorize|authenticate|sessions?\/new)(\.\w+)?\/?(;[^/]*)?$/i;
const SIGN_IN_HEADING = /<(title|h1)\b[^<>]{0,200}>\s{0,200}(please )?(log|sign)[ -]?(in|on)\b/i;
const PASSWORD_FIELD = /\stype=["']?password\b/i;
const SIGNS = [SIGN_IN_HEADING, PASSWORD_FIELD];
const PAGE_START = /^\s*<(!doctype html|html|head|body|title|form|h1)\b/i;
const SEARCHED_BYTES = 256 * 1024;

export function isPage({ headers: { 'content-type': type }, body }: Reply): boolean {
  return type ? /html/i.test(String(type)) : PAGE_START.test(body.toString('latin1', 0, 256));
}

/** Whether `url` is where one signs in, and `asked` is not. */
export function leadsToSignIn(asked: URL, url: URL): boolean {
  return SIGN_IN_PATH.test(url.pathname) && !SIGN_IN_PATH.test(asked.pathname);
}

/** Whether a reply that came by a redirect from `asked` is a sign-in page in place of an answer. */
export function isSignInPage(asked: URL, reply: Reply): boolean {
  if (leadsToSignIn(asked, reply.url)) return true;
  // A page that has only moved keeps its name, and may well have a sign-in form in its corner.
  if (!isPage(reply) || nameOf(asked) === nameOf(reply.url)) return false;
  return countSigns(reply) > 0;
}

/** Whether a reply that came straight from `asked` is such a page. Without a redirect to go by, it takes every sign. */
export function isSignInForm(asked: URL, reply: Reply): boolean {
  return isPage(reply) && !SIGN_IN_PATH.test(asked.pathname) && countSigns(reply) === SIGNS.length;
}

function countSigns({ body }: Reply): number {
  const page = body.toString('latin1', 0, SEARCHED_BYTES);
  return SIGNS.filter((sign) => sign.test(page)).length;
}

const nameOf = ({ pathname }: URL) => pathname.split('/').findLast(Boolean);
