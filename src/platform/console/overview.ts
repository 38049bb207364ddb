import { randomUUID } from 'node:crypto';
import { LIST_MODES } from '../../catalog/model.js';
import { EXPORT_NAMES } from '../../dialects/formats.js';
import { seesEverything } from '../../runtime/gate.js';
import { offerKinds } from './offers.js';
import type { ConsoleRequest } from './request.js';
import type { Overview } from './shapes.js';
import { callerOf, idOf, viewersOf } from './viewers.js';

/** `toolc dev` serves each state of the project from a process of its own. */
const PROCESS = randomUUID();

export function reloadId({ server }: ConsoleRequest): Pick<Overview, 'reloadId'> {
  return { reloadId: server.mode.isDev ? PROCESS : undefined };
}

export async function overview(request: ConsoleRequest, formToken: string): Promise<Overview> {
  const { server, person } = request;
  const viewers = await viewersOf(request);
  return {
    ...reloadId(request),
    project: server.catalog.name,
    person: {
      id: idOf(person),
      name: person.name,
      org: person.org,
      canSignOut: !server.options.authenticatePerson,
      seesEverything: seesEverything(callerOf(person)),
    },
    formToken,
    offers: offerKinds(server.catalog),
    viewers: [...new Set(viewers.map(({ group }) => group))].map((group) => ({
      group,
      choices: viewers.filter((it) => it.group === group).map(({ id, label }) => ({ id, label })),
    })),
    exports: EXPORT_NAMES,
    modes: LIST_MODES,
    mode: server.catalog.mode ?? 'all',
  };
}
