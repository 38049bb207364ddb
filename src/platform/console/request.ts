import type { Core } from '../../server/core.js';
import type { Exchange } from '../../server/exchange.js';
import type { Person } from '../people/person.js';
import type { Visit } from '../people/visit.js';

/** A signed-in person's request to the console's API. */
export interface ConsoleRequest {
  exchange: Exchange;
  core: Core;
  visit: Visit;
  person: Person;
}

/** Gives what to answer as JSON, or a `Failure`. `names` are the parts of the path that its pattern leaves open. */
export type Endpoint = (request: ConsoleRequest, ...names: string[]) => unknown;
