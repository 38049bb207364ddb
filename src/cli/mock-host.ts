import { existsSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import type { Catalog } from '../catalog/model.js';
import { stateDirOf } from '../catalog/project-root.js';
import { mockOf, mockSource } from '../contract/mock.js';
import { EXTENSIONS } from '../platform/index.js';
import { Credentials, identityOfKey, toCaller } from '../runtime/credentials.js';
import { bearerOf } from '../server/auth/authenticator.js';
import { Core } from '../server/core.js';
import { createKey } from '../store/keys.js';
import { databaseIn } from '../store/location.js';
import { Store } from '../store/store.js';

/**
 * A server of mocks whose claims, audit and own key are in memory. The keys in the project's SQLite database work too,
 * so that a client needs no other set-up to be pointed at it.
 */
export async function mockHost(root: string, catalog: Catalog): Promise<{ core: Core; secret: string }> {
  const store = Store.inMemory();
  const dir = process.env.TOOLC_STATE_DIR || stateDirOf(root);
  const rings = [store, ...(existsSync(databaseIn(dir)) ? [Store.inFolder(dir)] : [])].map(
    (it) => new Credentials((secret) => identityOfKey(it, secret, catalog.roles)),
  );
  const scopes = Object.keys(catalog.scopes);
  const { secret } = await createKey(store, { name: 'mock', scopes });
  async function authenticate(request: IncomingMessage) {
    const sent = bearerOf(request.headers.authorization) ?? '';
    const found = (await Promise.all(rings.map((ring) => ring.identify(sent)))).find(Boolean);
    return (
      found ??
      (sent && sent === process.env.TOOLC_API_KEY ? toCaller({ org: 'default', subject: 'mock', scopes }) : null)
    );
  }
  return {
    core: new Core(mockSource(catalog), { authenticate }, store, EXTENSIONS, {
      mockFor: (tool) => mockOf(tool, { schemas: {} }),
    }),
    secret,
  };
}
