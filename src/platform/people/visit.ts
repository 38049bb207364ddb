import { hash } from 'node:crypto';
import type { Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { html } from 'hono/html';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import ipaddr from 'ipaddr.js';
import { Failure } from '../../base/failures.js';
import { newSecret } from '../../base/ids.js';
import type { RequestSummary } from '../../runtime/observe/observer.js';
import type { ServerContext } from '../../server/context.js';
import type { Exchange } from '../../server/http/exchange.js';
import { type Html, notice, type PageOptions, page, pageHeaders } from './html.js';
import { banner, NOTICES, type NoticeName } from './notices.js';
import { ACCOUNT_PATH, hasAccountPage } from './paths.js';

const FORM_COOKIE = 'toolc_form';
const NOTICE_COOKIE = 'toolc_notice';
const NOTICE_SECONDS = 60;

export const NO_SITE = new Failure(
  'service_unavailable',
  'This server does not know its own address. Set TOOLC_PUBLIC_URL.',
);

/** What pages need of their server. */
export type PageServer = Pick<
  ServerContext,
  'catalog' | 'options' | 'mode' | 'publicUrl' | 'store' | 'log' | 'observer' | 'limiter' | 'runtime'
>;

/** What a `Request` does not say of itself. */
export type RequestContext = Pick<
  Exchange,
  'id' | 'began' | 'path' | 'site' | 'clientAddress' | 'native' | 'base' | 'isShared'
>;

/** An address without the port that some proxies add. Whoever has one IPv6 address has the rest of its /64. */
function subscriberOf(written: string): string {
  const address = written.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  if (!ipaddr.isValid(address)) return address;
  const parsed = ipaddr.process(address);
  return String(parsed.kind() === 'ipv4' ? parsed : ipaddr.IPv6.networkAddressFromCIDR(`${parsed}/64`));
}

/** A request from a person's browser. */
export class Visit {
  readonly site: string;
  /** Whom this page's forms are for. `signedIn` sets it. */
  shownFor: string | undefined;
  readonly #context: Context;
  readonly #cookies: Record<string, string | undefined>;

  constructor(
    context: Context,
    readonly server: PageServer,
    readonly arrival: RequestContext,
  ) {
    this.site = arrival.site ?? '';
    this.#context = context;
    this.#cookies = getCookie(context);
  }

  get url(): string {
    return this.site + this.arrival.path;
  }

  /** Nothing, where that path is the application's. */
  get accountUrl(): string | undefined {
    return hasAccountPage(this.server, this.arrival) ? this.site + ACCOUNT_PATH : undefined;
  }

  get address(): string {
    return subscriberOf(this.arrival.clientAddress);
  }

  /** Whether the browser says that another origin's page made the request. */
  get isForeign(): boolean {
    const { origin, 'sec-fetch-site': from = 'none' } = this.#context.req.header();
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

  setCookie(name: string, value: string, maxAge?: number, below = ''): void {
    const { protocol, pathname } = new URL(this.site);
    const path = below ? pathname.replace(/\/$/, '') + below : pathname;
    const options = { path, httpOnly: true, sameSite: 'lax', secure: protocol === 'https:', maxAge } as const;
    this.#cookies[name] = value;
    setCookie(this.#context, name, value, options);
  }

  /** The fields that were posted, if any were. It throws for a post that none of these pages made. */
  async posted(): Promise<URLSearchParams | undefined> {
    const { req } = this.#context;
    if (req.method !== 'POST') return undefined;
    const form = new URLSearchParams(await req.text());
    this.refuseForged(form.get('form_token')?.split('.')[0]);
    return form;
  }

  /** Whether a posted form was on a page that was shown for that person. */
  wasShownFor(form: URLSearchParams, person: string): boolean {
    return form.get('form_token') === this.#tokenFor(person);
  }

  #tokenFor(person: string | undefined): string {
    return person === undefined ? this.formToken : `${this.formToken}.${hash('sha256', person, 'base64url')}`;
  }

  refuseForged(token: unknown): void {
    if (this.isForeign || !token || token !== this.cookie(FORM_COOKIE))
      throw new Failure(
        'forbidden',
        'That request did not come from this page, or cookies are off. Go back, reload and try again.',
      );
  }

  /** Counts an attempt against each of `rates` a minute, and throws if it is over one. */
  async throttle(rates: Record<string, number>): Promise<void> {
    for (const [credentialId, rate] of Object.entries(rates)) {
      const { refusal, resetsIn } = await this.server.limiter.take({ org: '', credentialId, rate }, 1);
      const message = `There have been too many attempts. Try again in ${resetsIn} seconds.`;
      if (refusal) throw new Failure('rate_limit_exceeded', message, { retryAfterMs: resetsIn * 1000 });
    }
  }

  /** A form that posts back to this page. */
  form(content: Html): Html {
    return html`<form method="post"><input type="hidden" name="form_token" value="${this.#tokenFor(this.shownFor)}">${content}</form>`;
  }

  /** Answers a post by leading to a page, by default this one, which shows the notice once and can fill `typed` in again. */
  again(name: NoticeName, typed = '', path = this.arrival.path): Response {
    this.setCookie(NOTICE_COOKIE, String(new URLSearchParams({ name, typed, path })), NOTICE_SECONDS);
    return this.redirect(this.site + path);
  }

  /** What `again` left for this page. */
  get notice(): { name: NoticeName; typed: string } | undefined {
    const { name = '', typed = '', path } = Object.fromEntries(new URLSearchParams(this.cookie(NOTICE_COOKIE)));
    return path === this.arrival.path && Object.hasOwn(NOTICES, name) ? { name: name as NoticeName, typed } : undefined;
  }

  async show(status: number, title: string, body: Html, look: PageOptions = {}): Promise<Response> {
    const name = this.notice?.name;
    if (name) this.setCookie(NOTICE_COOKIE, '', 0);
    return this.#context.html(
      page(this.server.catalog.name, title, html`${name && banner(name)}${body}`, look),
      (name && status === 200 ? NOTICES[name].status : status) as ContentfulStatusCode,
      pageHeaders(look),
    );
  }

  tell(status: number, title: string, text: string): Promise<Response> {
    return this.show(status, title, notice(title, text));
  }

  redirect(location: string): Response {
    return this.#context.body(null, 303, { location, 'cache-control': 'no-store' });
  }

  /** Tells the audit of what a person did. */
  record(route: string, caller: RequestSummary['caller'], what?: string): void {
    const { id, began } = this.arrival;
    this.server.observer.changed({ requestId: id, route, caller, tool: what }, performance.now() - began);
  }
}
