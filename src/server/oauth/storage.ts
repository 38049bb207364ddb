import { type Adapter, type AdapterPayload, errors } from 'oidc-provider';
import type { Store } from '../../store/store.js';
import { deleteTicketsOf, Tickets } from '../../store/tickets.js';

const DAY_MS = 86_400_000;
/** How long a registration and a grant are kept if no token comes of them. Each token that does keeps them longer. */
const IF_UNUSED_MS: Record<string, number> = { Client: DAY_MS, Grant: 3_600_000 };
/** A client that has been in use is still known when its person comes back after their grant has run out. */
const CLIENT_OUTLIVES_MS = 365 * DAY_MS;

const nothing = async (): Promise<undefined> => undefined;

/** Uses up a code or a refresh token. The provider looks and then consumes, so two requests at once would both get by. */
export async function spend(store: Store, model: string, id: string): Promise<void> {
  const tickets = new Tickets<AdapterPayload>(store, model);
  if (await tickets.mark(id)) return;
  const grantId = (await tickets.find(id))?.content.grantId;
  if (grantId) await new Tickets(store, 'Grant').delete(grantId);
  throw new errors.InvalidGrant('it has been used');
}

/** Keeps one of the provider's models as tickets. */
export function storageFor(store: Store, model: string): Adapter {
  const tickets = new Tickets<AdapterPayload>(store, model);
  const grants = new Tickets(store, 'Grant');
  const unused = { findByUid: nothing, findByUserCode: nothing };
  // People's sessions are toolc's own. Without one of the provider's, every authorization comes to the consent page.
  if (model === 'Session')
    return { ...unused, upsert: nothing, find: nothing, consume: nothing, destroy: nothing, revokeByGrantId: nothing };

  return {
    ...unused,
    // `jti` is the token itself.
    async upsert(id, { jti, ...payload }, seconds = 0) {
      const { grantId, accountId, clientId } = payload;
      const expiresAt = Date.now() + (IF_UNUSED_MS[model] ?? seconds * 1000);
      await tickets.put(id, payload, expiresAt, model === 'Grant' ? accountId : grantId);
      if (model === 'RefreshToken' && grantId && clientId)
        await Promise.all([
          grants.extend(grantId, expiresAt),
          new Tickets(store, 'Client').extend(clientId, expiresAt + CLIENT_OUTLIVES_MS),
        ]);
    },
    async find(id) {
      const found = await tickets.find(id);
      if (!found || model === 'Client') return found?.content;
      return { ...found.content, jti: id, consumed: found.markedAt ? Math.floor(found.markedAt / 1000) : undefined };
    },
    // A refresh token is spent once its successors are stored: see `rotation.ts`.
    consume: model === 'RefreshToken' ? nothing : (id) => spend(store, model, id),
    destroy: (id) => tickets.delete(id),
    revokeByGrantId: (grantId) => deleteTicketsOf(store, grantId),
  };
}
