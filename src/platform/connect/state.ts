import { Failure } from '../../base/failures.js';
import { getOwn } from '../../base/json.js';
import type { ConnectionState } from '../../runtime/connections/index.js';
import { connectionsOf } from '../people/account/connections.js';
import type { Person } from '../people/person.js';
import type { Visit } from '../people/visit.js';

/** How one API's connection stands for a person. */
export async function stateOf(visit: Visit, person: Person, api: string): Promise<ConnectionState> {
  const state = (await (await connectionsOf(visit)).list(person)).find((it) => it.api === api);
  if (state) return state;
  if (getOwn(visit.server.catalog.apis ?? {}, api)?.auth?.type !== 'connection')
    throw new Failure('not_found', 'There is no such service to connect.');
  throw new Failure('service_unavailable', 'This server is not set up to connect that service. Tell whoever runs it.');
}
