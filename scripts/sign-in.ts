// Signs in over HTTP as a person and their assistant would, for tests and benchmarks.
import { hash, randomBytes } from 'node:crypto';

export const REDIRECT_URI = 'http://127.0.0.1:8976/callback';

/** A list is sent as that many fields of one name, and `undefined` as none. */
export type Fields = Record<string, string | string[] | undefined>;

export interface Page {
  url: string;
  status: number;
  headers: Headers;
  text: string;
  /** Where a redirect that leaves the server leads. It is not followed. */
  leavesFor?: URL;
}

export function formOf(fields: Fields): URLSearchParams {
  return new URLSearchParams(
    Object.entries(fields).flatMap(([name, value = []]) => [value].flat().map((it): [string, string] => [name, it])),
  );
}

/** The scopes that a consent page shows ticked. */
export function tickedOn({ text }: Page): string[] {
  const boxes = text.match(/<input[^>]*name="scope"[^>]*>/g) ?? [];
  return boxes.filter((box) => /\schecked/.test(box)).map((box) => /value="([^"]*)"/.exec(box)?.[1] ?? '');
}

/** Keeps cookies, follows the redirects that stay below `site`, and posts forms. */
export class Browser {
  readonly cookies = new Map<string, string>();
  /** Every Set-Cookie header that was received. */
  readonly setCookies: string[] = [];
  readonly #cookiePaths = new Map<string, string>();

  constructor(
    readonly site: string,
    /** Stands for a proxy: gives the address at which a URL below `site` is really served. */
    public route = (url: string) => url,
    readonly headers: Record<string, string> = {},
  ) {}

  async open(url: string, form?: Fields, headers: Record<string, string> = {}): Promise<Page> {
    const cookie = [...this.cookies]
      .filter(([name]) => new URL(url).pathname.startsWith(this.#cookiePaths.get(name) ?? '/'))
      .map((pair) => pair.join('='))
      .join('; ');
    const response = await fetch(this.route(url), {
      redirect: 'manual',
      headers: { accept: 'text/html', cookie, ...this.headers, ...headers },
      ...(form && { method: 'POST', body: formOf(form) }),
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name = '', value = ''] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      this.cookies.set(name, value);
      this.#cookiePaths.set(name, /; path=([^;]+)/i.exec(line)?.[1] ?? '/');
      this.setCookies.push(line);
    }
    const page = { url, status: response.status, headers: response.headers, text: await response.text() };
    const location = response.headers.get('location');
    if (!location) return page;
    const next = new URL(location, url);
    return next.href.startsWith(`${this.site}/`) ? this.open(next.href) : { ...page, leavesFor: next };
  }

  submit(page: Page, fields: Fields, headers: Record<string, string> = {}): Promise<Page> {
    const form_token = /name="form_token" value="([^"]+)"/.exec(page.text)?.[1];
    return this.open(page.url, { form_token, ...fields }, { origin: new URL(this.site).origin, ...headers });
  }

  /** Opens a page, and signs in if it asks. */
  async openAs(url: string, email: string, password: string): Promise<Page> {
    const page = await this.open(url);
    return page.text.includes('name="password"') ? this.submit(page, { email, password }) : page;
  }
}

/** An authorization request, and what the token request must repeat of it. */
export function authorization(site: string, client_id: string, parameters: Fields = {}) {
  const code_verifier = randomBytes(32).toString('base64url');
  const query = {
    client_id,
    response_type: 'code',
    redirect_uri: REDIRECT_URI,
    code_challenge: hash('sha256', code_verifier, 'base64url'),
    code_challenge_method: 'S256',
    ...parameters,
  };
  return {
    url: `${site}/v1/oauth/authorize?${formOf(query)}`,
    exchange: { grant_type: 'authorization_code', client_id, redirect_uri: query.redirect_uri, code_verifier },
  };
}

/** Registers a client with the server at `url`, approves all that it is offered, and gives its access token. */
export async function accessToken(url: string, email: string, password: string, scope?: string): Promise<string> {
  const post = async (route: string, wanted: string, init: RequestInit) => {
    const response = await fetch(`${url}/v1/oauth/${route}`, { method: 'POST', ...init });
    if (!response.ok) throw new Error(`/v1/oauth/${route} answered ${response.status}: ${await response.text()}`);
    return ((await response.json()) as Record<string, string>)[wanted] as string;
  };
  const clientId = await post('register', 'client_id', {
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ client_name: 'A script', redirect_uris: [REDIRECT_URI] }),
  });
  const request = authorization(url, clientId, { scope });
  const browser = new Browser(url);
  const consent = await browser.openAs(request.url, email, password);
  const last = await browser.submit(consent, { decision: 'allow', scope: tickedOn(consent) });
  const code = last.leavesFor?.searchParams.get('code');
  if (!code) throw new Error(`Signing in ended in ${last.status}: ${last.leavesFor ?? last.text}`);
  return post('token', 'access_token', { body: formOf({ ...request.exchange, code }) });
}

/** Leaves the page of a `connect_url`, and comes back as a vendor would send the person, with `code`. Gives the last page. */
export async function connectAccount(browser: Browser, page: Page, code: string): Promise<Page> {
  const { leavesFor, status, text } = await browser.submit(page, { connect: 'true' });
  if (!leavesFor) throw new Error(`The page to connect answered ${status}: ${text}`);
  const asked = leavesFor.searchParams;
  return browser.open(`${asked.get('redirect_uri')}?${formOf({ state: asked.get('state') ?? '', code })}`);
}
