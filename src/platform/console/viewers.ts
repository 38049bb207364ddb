import { Failure } from '../../base/failures.js';
import type { Caller } from '../../runtime/caller.js';
import { toCaller } from '../../runtime/credentials.js';
import { type Grant, refuseScopes, type Surface, seesEverything } from '../../runtime/gate.js';
import { digest } from '../../runtime/keyed-call.js';
import { type ApiKey, listKeys, scopesOf, statusOf } from '../../store/keys.js';
import { consoleCredentialOf, type Person } from '../people/person.js';
import type { ConsoleRequest } from './request.js';

/** A choice under "View as". It is only passed to the gate to filter lists, and runs nothing. */
export interface Viewer {
  id: string;
  group: string;
  label: string;
  grant: Grant;
  surface: Surface;
}

export function callerOf(person: Person): Caller {
  const { org, subject, scopes } = person;
  return toCaller({ org, subject, scopes, credentialId: consoleCredentialOf(person), authType: 'session' });
}

/** Tells one person from another in a page, and says nothing else of them. */
export const idOf = ({ org, subject }: Person): string => digest(JSON.stringify([org, subject]));

export async function viewersOf({ server, person }: ConsoleRequest): Promise<Viewer[]> {
  const holding = (scopes: readonly string[]): Grant => ({ scopes, limits: {}, canSend: false });
  const inGroup = (group: string, surface: Surface) => (id: string, label: string, grant: Grant) => ({
    id,
    group,
    label,
    grant,
    surface,
  });
  const [ofPerson, ofPreset, ofKey] = [
    inGroup('People, in the console', 'console'),
    inGroup('Presets, as a model sees them', 'agent'),
    inGroup('Keys, as a model sees them', 'agent'),
  ];
  const labelOf = ({ name, id }: ApiKey) => (name ? `${name} (${id})` : id);
  const { roles, presets } = server.catalog;
  const me = ofPerson('me', 'Me', callerOf(person));
  const agents = Object.entries(presets).map(([name, it]) => ofPreset(`preset:${name}`, it.title, holding(it.scopes)));
  if (!seesEverything(me.grant))
    return [me, ...agents.filter(({ grant }) => !refuseScopes(me.grant, [...grant.scopes]))];
  const keys = (await listKeys(server.store, person.org)).filter((key) => statusOf(key) === 'active');
  return [
    me,
    ...Object.entries(roles).map(([name, scopes]) => ofPerson(`role:${name}`, `Role: ${name}`, holding(scopes))),
    ...agents,
    ...keys.map((key) => ofKey(`key:${key.id}`, labelOf(key), { ...key, scopes: scopesOf(key, roles) })),
  ];
}

export async function chosenViewer(request: ConsoleRequest): Promise<Viewer> {
  const viewer = (await viewersOf(request)).find(({ id }) => id === request.viewAs);
  if (!viewer) throw new Failure('not_found', 'There is no such preset, role or key. Choose another under "View as".');
  return viewer;
}
