// A code works once, and a refresh token for a short while after its first use. Later, either ends its grant.
import { type AdapterPayload, errors, Provider } from 'oidc-provider';
import { Failure } from '../../base/failures.js';
import { clockOf } from '../../store/clock.js';
import { deleteRecordsOf, ExpiringRecords } from '../../store/expiring-records.js';
import { credentialOfGrant, grantsIn } from '../../store/grants.js';
import { findPerson } from '../people/person.js';
import type { PageServer } from '../people/visit.js';
import { revokeReplacedGrants } from './earlier-grants.js';

/** A client refreshes once for each call that finds its token expired, and again when an answer is lost. */
const GRACE_MINUTES = 2;

const currentRequestId = () => String(Provider.ctx?.res.getHeader('x-request-id'));

/** Uses up a code. Of two requests at once, one gets by. */
export async function spendCode(server: PageServer, code: string): Promise<void> {
  const codes = new ExpiringRecords<AdapterPayload>(server.store, 'AuthorizationCode');
  const found = await codes.find(code);
  if (await codes.mark(code)) return takeOver(server, found?.content.grantId ?? '');
  if (found) await endGrant(server, found.content, 'an authorization code was used twice');
  throw new errors.InvalidGrant('it has been used');
}

/** A client that comes back with its code has shown that the address it was sent to is its own. */
async function takeOver(server: PageServer, grantId: string): Promise<void> {
  const grant = await grantsIn(server.store).find(grantId);
  await revokeReplacedGrants(server, grant?.content.replaces ?? [], credentialOfGrant(grantId), currentRequestId());
}

export async function refuseReusedRefreshToken(server: PageServer, token: string): Promise<void> {
  const found = await new ExpiringRecords<AdapterPayload>(server.store, 'RefreshToken').find(token);
  if (!found?.markedAt || !(await clockOf(server.store).hasPassed(found.markedAt + GRACE_MINUTES * 60_000))) return;
  await endGrant(
    server,
    found.content,
    `a refresh token was reused more than ${GRACE_MINUTES} minutes after its first use`,
  );
  throw new errors.InvalidGrant('it has been used');
}

/** Someone else may hold a copy, and there is no telling which of the two is the client. */
async function endGrant(
  server: PageServer,
  { grantId = '', accountId = '' }: AdapterPayload,
  why: string,
): Promise<void> {
  const person = await findPerson(server, accountId);
  const caller = person && { org: person.org, subject: person.subject, credentialId: credentialOfGrant(grantId) };
  const requestId = currentRequestId();
  await grantsIn(server.store).delete(grantId);
  const asked = { requestId, route: 'oauth', caller, tool: `grant ended: ${why}` };
  server.observer.refused(asked, new Failure('unauthorized', why));
  await deleteRecordsOf(server.store, grantId);
}

/**
 * The provider would spend a refresh token before it stores the next. If that failed, the client's later retry would look
 * like reuse. So the token is marked as used last, and the new ones are shown to nobody unless it has been.
 */
export function spendRefreshTokensLast(provider: Provider, { store }: PageServer): void {
  provider.use(async (context, next) => {
    await next();
    const used = context.oidc?.entities.RotatedRefreshToken;
    if (!used || context.status !== 200) return;
    try {
      await new ExpiringRecords(store, 'RefreshToken').mark(used.jti);
    } catch (error) {
      context.status = 500;
      context.body = { error: 'server_error', error_description: 'the tokens could not be stored' };
      provider.emit('server_error', context, error);
    }
  });
}
