import type { ServerContext } from '../../server/context.js';
import type { Person } from '../people/person.js';
import type { PageServer } from '../people/visit.js';

export type ConsoleServer = PageServer & Pick<ServerContext, 'tenants' | 'bodyLimit' | 'mcp'>;

/** A signed-in person's request to the console's API. */
export interface ConsoleRequest {
  server: ConsoleServer;
  person: Person;
  /** The id of the viewer that they have chosen. */
  viewAs: string;
  /** The mode that they want an export in, or else the project's. */
  mode: string;
}
