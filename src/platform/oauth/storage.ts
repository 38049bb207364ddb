import type { Adapter, AdapterPayload } from 'oidc-provider';
import { DAY_MS } from '../../base/time.js';
import { deleteRecordsOf, ExpiringRecords, trimRecordsOf } from '../../store/expiring-records.js';
import { grantsIn } from '../../store/grants.js';
import type { PageServer } from '../people/visit.js';
import { refuseReusedRefreshToken, spendCode } from './rotation.js';

/** How long a registration is kept if no token comes of it. Each token that does keeps it longer. */
const UNUSED_CLIENT_MS = DAY_MS;
/** A client that has been in use is still known when its person comes back after their grant has run out. */
const CLIENT_OUTLIVES_MS = 365 * DAY_MS;

/** What anyone can make the server store, of which only the newest are kept. That many take one address over 40 minutes. */
const ANONYMOUS = ['Client', 'Interaction'];
const MAX_ANONYMOUS_RECORDS = 5000;
const TRIM_EVERY = 50;

const nothing = async (): Promise<undefined> => undefined;

/** Keeps one of the provider's models as expiring records. */
export function storageFor(server: PageServer, model: string): Adapter {
  const { store } = server;
  const records = new ExpiringRecords<AdapterPayload>(store, model);
  const grants = grantsIn(store);
  const unused = { findByUid: nothing, findByUserCode: nothing };
  // People's sessions are toolc's own. Without one of the provider's, every authorization comes to the consent page.
  if (model === 'Session')
    return { ...unused, upsert: nothing, find: nothing, consume: nothing, destroy: nothing, revokeByGrantId: nothing };

  let stored = 0;
  return {
    ...unused,
    // `jti` is the token itself.
    async upsert(id, { jti, ...payload }, seconds = 0) {
      const { grantId, clientId } = payload;
      const lifetimeMs = model === 'Client' ? UNUSED_CLIENT_MS : seconds * 1000;
      const nobody = ANONYMOUS.includes(model) ? `anonymous ${model}` : undefined;
      await records.put(id, payload, lifetimeMs, nobody ?? grantId);
      if (nobody && stored++ % TRIM_EVERY === 0) await trimRecordsOf(store, nobody, MAX_ANONYMOUS_RECORDS);
      if (model === 'RefreshToken' && grantId && clientId)
        await Promise.all([
          grants.extend(grantId, lifetimeMs),
          new ExpiringRecords(store, 'Client').extend(clientId, lifetimeMs + CLIENT_OUTLIVES_MS, { disown: true }),
        ]);
    },
    async find(id) {
      const found = await records.find(id);
      if (!found || model === 'Client') return found?.content;
      return { ...found.content, jti: id };
    },
    // The provider is never told that one has been used: `rotation.ts` judges that.
    consume: (id) => (model === 'RefreshToken' ? refuseReusedRefreshToken(server, id) : spendCode(server, id)),
    destroy: (id) => records.delete(id),
    revokeByGrantId: (grantId) => deleteRecordsOf(store, grantId),
  };
}
