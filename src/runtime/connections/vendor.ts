import { hash } from 'node:crypto';
import { Failure } from '../../base/failures.js';
import { isObject, type JsonObject } from '../../base/json.js';
import type { Api, ConnectionAuth } from '../../catalog/config.js';
import { isToken } from '../../outbound/actor.js';
import { Outbound } from '../../outbound/client.js';
import { notSetUp } from '../../outbound/failures.js';
import type { Reply } from '../../outbound/messages.js';
import { readSetting } from '../../outbound/secrets.js';
import { addressOf } from '../../outbound/service.js';
import { asksToWait, refuseStatus } from '../../outbound/statuses.js';
import { tokenRequest } from '../../outbound/tokens.js';

/** It may outlast the call that needed it: to hang up on a slow refresh could lose a refresh token that was rotated. */
const TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 2 ** 20;

/** Of an error from outside, only what has this form is repeated. */
export const ERROR_CODE = /^[a-z]{1,16}(_[a-z]{1,16}){0,4}$/;
/** RFC 6749's word for a code or a refresh token that is no good, and GitHub's and Slack's. */
const DEAD_GRANT =
  /^(invalid_(grant|code|refresh_token)|bad_(refresh_token|verification_code)|token_(revoked|expired))$/;
const BAD_CLIENT = /^(invalid|incorrect|bad)_client/;
const TRANSIENT_ERROR = /unavailable|server_error|internal|fatal|timeout|rate_?limit|slow_down/;

export interface Issued {
  accessToken: string;
  refreshToken?: string;
  /** Some vendors' tokens never expire, and some do not say when. */
  lifetimeMs?: number;
}

/** The vendor's no. Unless `isFinal`, it is not known to be about the code or the refresh token itself. */
export interface Refused {
  error: string;
  isFinal: boolean;
}

/** An API's authorization server, as OAuth's authorization code grant uses it. */
export class Vendor {
  #wantsClientInForm = false;

  constructor(
    readonly name: string,
    readonly api: Api,
    readonly auth: ConnectionAuth,
  ) {}

  /** Where tokens are sent, and whose client they were issued to. They are used only while all of it stays the same. */
  get basis(): string {
    const { api, auth } = this;
    return JSON.stringify([addressOf(api.baseUrl ?? ''), addressOf(auth.tokenUrl), readSetting(auth.clientId)]);
  }

  /** The address's own query is kept, since vendors take options there. */
  authorizationUrl(redirectUri: string, state: string, verifier: string): URL {
    const { authorizationUrl, clientId, scopes } = this.auth;
    const url = addressOf(authorizationUrl);
    const parameters = {
      response_type: 'code',
      client_id: readSetting(clientId),
      redirect_uri: redirectUri,
      ...(scopes?.length && { scope: scopes.join(' ') }),
      state,
      code_challenge: hash('sha256', verifier, 'base64url'),
      code_challenge_method: 'S256',
    };
    for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
    return url;
  }

  /** Throws if the vendor fails, or does not accept the client. Its reply is never quoted, as it may hold a token. */
  async ask(grant: Record<string, string>): Promise<Issued | Refused> {
    const isPublic = this.auth.clientSecret === undefined;
    let inForm = isPublic || this.#wantsClientInForm;
    let answer = await this.#send(grant, inForm);
    if (!isPublic && 'error' in answer && !answer.isFinal) {
      inForm = !inForm;
      const second = await this.#send(grant, inForm);
      if (!('error' in second && BAD_CLIENT.test(second.error))) answer = second;
    }
    if (!('error' in answer)) this.#wantsClientInForm = inForm;
    else if (BAD_CLIENT.test(answer.error))
      throw notSetUp(`the token endpoint of ${this.name} does not accept its clientId and clientSecret`);
    else if (answer.error === '') throw this.#failed('It answered without a token.');
    return answer;
  }

  async #send(grant: Record<string, string>, inForm: boolean): Promise<Issued | Refused> {
    const { tokenUrl, clientId, clientSecret } = this.auth;
    const url = addressOf(tokenUrl);
    const client = { id: readSetting(clientId), secret: clientSecret && readSetting(clientSecret) };
    const request = { ...tokenRequest(grant, client, inForm), url, signal: AbortSignal.timeout(TIMEOUT_MS) };
    let reply: Reply;
    try {
      reply = await new Outbound(new Set([url.origin]), [], MAX_ANSWER_BYTES).request(request, false);
      if (reply.status >= 500 || reply.status === 408 || asksToWait(reply)) refuseStatus(reply);
    } catch (error) {
      throw error instanceof Failure ? this.#failed(error.message, error) : this.#failed('It did not answer in time.');
    }
    const answer = answerIn(reply);
    if ('error' in answer && TRANSIENT_ERROR.test(answer.error)) throw this.#failed(`It answered ${answer.error}.`);
    return answer;
  }

  #failed(reason: string, cause?: Failure): Failure {
    const code = cause?.code === 'upstream_rate_limited' ? cause.code : 'upstream_error';
    const { retryAfterMs } = cause?.details ?? {};
    return new Failure(code, `No token could be had for ${this.name}. ${reason}`, { retryAfterMs });
  }
}

function answerIn({ status, body }: Reply): Issued | Refused {
  const all = fieldsOf(body.toString());
  // Slack puts a person's token beside that of its bot, which there may not be.
  const fields = isObject(all.authed_user) && all.authed_user.access_token ? all.authed_user : all;
  const { access_token: accessToken, refresh_token: refreshToken, expires_in: seconds } = fields;
  if (status < 300 && isToken(accessToken))
    return {
      accessToken,
      refreshToken: typeof refreshToken === 'string' && refreshToken !== '' ? refreshToken : undefined,
      lifetimeMs: Number(seconds) > 0 ? 1000 * Number(seconds) : undefined,
    };
  const error = typeof all.error === 'string' && ERROR_CODE.test(all.error) ? all.error : '';
  return { error, isFinal: DEAD_GRANT.test(error) };
}

/** Some vendors answer with a form, whatever was asked for and whatever type they name. */
function fieldsOf(text: string): JsonObject {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return Object.fromEntries(new URLSearchParams(text.trim()));
  }
}
