import { findGrant } from '../../store/grants.js';
import type { Store } from '../../store/store.js';
import { findUser } from '../../store/users.js';
import type { Caller } from '../caller.js';
import type { AskerNames } from './approval.js';

/** An application's own `authenticate` may give any ids, so only what is of the caller's organization counts. */
export async function namesOf(
  store: Store,
  caller: Pick<Caller, 'org' | 'subject' | 'credentialId'>,
): Promise<AskerNames> {
  const { org, subject, credentialId } = caller;
  const grant = await findGrant(store, credentialId);
  if (grant?.org === org) return { person: grant.person, application: grant.application };
  const user = await findUser(store, 'id', subject);
  const key = await store.read((db) =>
    db
      .selectFrom('api_keys')
      .select('name')
      .where((it) => it.and({ id: credentialId, org }))
      .executeTakeFirst(),
  );
  return { person: user?.org === org ? user.email : undefined, key: key?.name };
}
