import { authorization, Browser, formOf, REDIRECT_URI, tickedOn } from '../../scripts/sign-in.js';
import { client } from './http.js';

export { Browser, REDIRECT_URI, tickedOn };

/** An OAuth client of the server whose address is `site`. `route` stands for a proxy, as in `Browser`. */
export function assistant(site, route = (url) => url) {
  const post = (name, body, headers = {}) => client(route(`${site}/v1/oauth/${name}`)).send('POST', '', body, headers);
  const postForm = (name, fields) =>
    post(name, String(formOf(fields)), { 'content-type': 'application/x-www-form-urlencoded' });
  const app = {
    id: undefined,
    tryToRegister: (metadata = {}, headers = {}) =>
      post('register', { client_name: 'Helper', redirect_uris: [REDIRECT_URI], ...metadata }, headers),
    async register(metadata = {}) {
      const { body, text } = await app.tryToRegister(metadata);
      if (!body?.client_id) throw new Error(`The registration was refused: ${text}`);
      app.id = body.client_id;
      return app;
    },
    request: (parameters = {}) => authorization(site, app.id, parameters),
    /**
     * Has `someone` allow a request, with `ticked` or else all that is offered. Gives the token request's fields.
     * Unless `fields` says otherwise, they keep their earlier connections.
     */
    async approved(someone, parameters = {}, ticked = undefined, fields = { keep: 'true' }) {
      const { url, exchange } = app.request(parameters);
      const consent = await someone.visit(url);
      const last = await someone.submit(consent, { decision: 'allow', scope: ticked ?? tickedOn(consent), ...fields });
      const code = last.leavesFor?.searchParams.get('code');
      if (!code) throw new Error(`No code was given: ${consent.leavesFor ?? last.leavesFor ?? last.text}`);
      return { ...exchange, code };
    },
    token: (fields) => postForm('token', fields),
    /** The whole code flow. Gives the tokens. */
    async connect(someone, parameters = {}, ticked = undefined, fields = undefined) {
      const { status, body, text } = await app.token(await app.approved(someone, parameters, ticked, fields));
      if (status !== 200) throw new Error(`No token was given: ${text}`);
      return body;
    },
    refresh: ({ refresh_token }, fields = {}) =>
      app.token({ grant_type: 'refresh_token', client_id: app.id, refresh_token, ...fields }),
    revoke: (token) => postForm('revoke', { client_id: app.id, token }),
  };
  return app;
}

/** A browser whose `visit` signs in when a page asks. */
export function person(site, { email, password }, route = undefined) {
  const browser = new Browser(site, route);
  return Object.assign(browser, { email, password, visit: (url) => browser.openAs(url, email, password) });
}
