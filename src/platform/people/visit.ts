import { hash, randomBytes } from 'node:crypto';
import { parse, serialize } from 'cookie';
import ipaddr from 'ipaddr.js';
import { Failure } from '../../base/failures.js';
import { isPublicAddress } from '../../outbound/addresses.js';
import { AnswerError } from '../../runtime/errors.js';
import { failureOf } from '../../runtime/faults.js';
import type { Asked } from '../../runtime/observe/observer.js';
import type { Core } from '../../server/core.js';
import type { Exchange } from '../../server/exchange.js';
import { Html, html } from './html.js';
import { STYLE } from './style.js';

const LARGEST_FORM = 64 * 1024;
const FORM_COOKIE = 'toolc_form';

export const NO_SITE = new Failure(
  'service_unavailable',
  'This server does not know its own address. Set TOOLC_PUBLIC_URL.',
);

/** No page runs a script, loads anything, or can be framed. */
export const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': `default-src 'none'; style-src 'sha256-${hash('sha256', STYLE, 'base64')}'; frame-ancestors 'none'; base-uri 'none'`,
  'x-frame-options': 'DENY',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cache-control': 'no-store',
};

export const newSecret = (): string => randomBytes(32).toString('base64url');

export function page(product: string, title: string, body: Html): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} &middot; ${product}</title>
<style>${new Html(STYLE)}</style>
<header>${product}</header>
<main>${body}</main>
</html>`.markup;
}

export function notice(title: string, text: string): Html {
  return html`<h1>${title}</h1><p>${text}</p>`;
}

/** An address without the port that some proxies add. Whoever has one IPv6 address has the rest of its /64. */
function subscriberOf(written: string): string {
  const address = written.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  if (!ipaddr.isValid(address)) return address;
  const parsed = ipaddr.process(address);
  return String(parsed.kind() === 'ipv4' ? parsed : ipaddr.IPv6.networkAddressFromCIDR(`${parsed}/64`));
}

/** Answers a browser's request with `work`, and any failure with a page. */
export async function visiting(exchange: Exchange, core: Core, work: (visit: Visit) => Promise<void>): Promise<void> {
  const visit = new Visit(exchange, core);
  const failure = await (exchange.site
    ? work(visit).catch((error) => failureOf(error, exchange.id, core.log))
    : NO_SITE);
  if (failure && !exchange.response.headersSent) visit.tell(failure.status, 'That did not work', failure.message);
}

/** A request from a person's browser. */
export class Visit {
  readonly site: string;
  readonly #cookies: Record<string, string | undefined>;
  #form: Promise<URLSearchParams | Failure> | undefined;

  constructor(
    readonly exchange: Exchange,
    readonly core: Core,
  ) {
    this.site = exchange.site ?? '';
    this.#cookies = parse(exchange.request.headers.cookie ?? '');
  }

  get url(): string {
    return this.site + this.exchange.path;
  }

  /** Behind a proxy, that is what the proxy added last to X-Forwarded-For. Anyone can write the rest. */
  get address(): string {
    const { socket, headers } = this.exchange.request;
    const peer = socket.remoteAddress ?? '';
    const forwarded = this.core.publicUrl && !isPublicAddress(peer) ? String(headers['x-forwarded-for'] ?? '') : '';
    return subscriberOf(forwarded.split(',').at(-1)?.trim().slice(0, 60) || peer);
  }

  /** Whether the browser says that another origin's page made the request. */
  get isForeign(): boolean {
    const { origin, 'sec-fetch-site': from = 'none' } = this.exchange.request.headers;
    return (
      (from !== 'none' && from !== 'same-origin') || (origin !== undefined && origin !== new URL(this.site).origin)
    );
  }

  /** What a form must repeat to show that one of these pages made it. */
  get formToken(): string {
    if (!this.cookie(FORM_COOKIE)) this.setCookie(FORM_COOKIE, newSecret());
    return this.cookie(FORM_COOKIE) as string;
  }

  cookie(name: string): string | undefined {
    return this.#cookies[name];
  }

  setCookie(name: string, value: string, maxAge?: number): void {
    const { protocol, pathname } = new URL(this.site);
    const options = { path: pathname, httpOnly: true, sameSite: 'lax', secure: protocol === 'https:', maxAge } as const;
    this.#cookies[name] = value;
    this.exchange.response.appendHeader('set-cookie', serialize(name, value, options));
  }

  /** The fields that were posted, if any were. It throws for a post that none of these pages made. */
  async posted(): Promise<URLSearchParams | undefined> {
    if (this.exchange.request.method !== 'POST') return undefined;
    this.#form ??= this.exchange.readForm(LARGEST_FORM);
    const form = await this.#form;
    if (form instanceof Failure) throw new AnswerError(form.code, form.message);
    this.refuseForged(form.get('form_token'));
    return form;
  }

  refuseForged(token: unknown): void {
    if (this.isForeign || !token || token !== this.cookie(FORM_COOKIE))
      throw new AnswerError(
        'forbidden',
        'That request did not come from this page, or cookies are off. Go back, reload and try again.',
      );
  }

  /** Counts an attempt against each of `rates` a minute, and throws if it is over one. */
  async throttle(rates: Record<string, number>): Promise<void> {
    for (const [credentialId, rate] of Object.entries(rates)) {
      const { refusal, resetsIn } = await this.core.limiter.take({ org: '', credentialId, rate }, 1);
      if (!refusal) continue;
      this.exchange.setHeader('retry-after', String(resetsIn));
      throw new AnswerError(
        'rate_limit_exceeded',
        `There have been too many attempts. Try again in ${resetsIn} seconds.`,
      );
    }
  }

  /** A form that posts back to this page. */
  form(content: Html): Html {
    return html`<form method="post"><input type="hidden" name="form_token" value="${this.formToken}">${content}</form>`;
  }

  show(status: number, title: string, body: Html): void {
    this.exchange.begin(status, ...Object.entries(PAGE_HEADERS).flat()).end(page(this.core.catalog.name, title, body));
  }

  tell(status: number, title: string, text: string): void {
    this.show(status, title, notice(title, text));
  }

  redirect(location: string): void {
    this.exchange.begin(303, 'location', location, 'cache-control', 'no-store').end();
  }

  /** Tells the audit of what a person did. */
  record(route: string, caller: Asked['caller'], what?: string): void {
    const { exchange, core } = this;
    core.observer.changed({ requestId: exchange.id, route, caller, tool: what }, performance.now() - exchange.began);
  }
}
