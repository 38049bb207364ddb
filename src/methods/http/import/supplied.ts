// What the server supplies in place of an argument: credentials, the API's own headers and query, an idempotency key.
import { getOwn, type JsonObject, mapValues, valueAt } from '../../../base/json.js';
import { namesSetBy } from '../../../catalog/api.js';
import type { Api, FromEnv } from '../../../catalog/config.js';
import type { Operation } from '../../../importers/imported.js';
import type { HttpConfig } from '../config.js';
import { type Field, plainName } from './credentials.js';
import type { Security } from './security.js';
import { text } from './values.js';

const SECTIONS: Record<string, 'headers' | 'queryParams' | 'cookies'> = {
  header: 'headers',
  query: 'queryParams',
  cookie: 'cookies',
};
const TOKEN = /^x?((access|auth|oauth|bearer|api)?token|jwt)$/;
const API_KEY = /^x?(api)?key$/;
/** What goes with a key, and not in its place. */
const COMPANION = /secret|password|appid/;

type Read = Pick<Operation, 'input' | 'method' | 'bind'>;

export function isIdempotencyHeader({ in: place, name, description }: JsonObject): boolean {
  const plain = plainName(String(name));
  // Repeatability-Request-ID counts only beside a second header, with the time of the first try.
  if (place !== 'header' || !/^[\w-]+$/.test(String(name)) || plain.startsWith('repeatability')) return false;
  return (
    /idempoten(cy|ce|t)(key|token|id)?$/.test(plain) ||
    (/(request(id|key|token)|clienttoken)$/.test(plain) && /idempoten/i.test(text(description) ?? ''))
  );
}

/** Whether the API adds this to every request anyway. */
export function isSetBy(api: Partial<Api>, place: unknown, name: unknown): boolean {
  const names = getOwn<string[]>(namesSetBy(api), String(place));
  return names?.includes(place === 'header' ? String(name).toLowerCase() : String(name)) === true;
}

/**
 * Has the server fill an operation's credentials. Those in a header, the query or a cookie were never read as arguments;
 * those in the path or the body were, and are bound. Without `security`, there is no environment to fill them from.
 */
export function supply(read: Read, fields: Field[], api: Partial<Api>, security: Security | undefined): string[] {
  const http = read.method?.http as HttpConfig;
  // Optional ones are ways to send the same thing, of which one is enough. OAuth forbids sending a token twice.
  const ways = fields.filter(({ name }) => !COMPANION.test(plainName(name)));
  const hasCredential = api.auth ?? api.cookies ?? ways.find((it) => it.isRequired);
  const way = hasCredential ? undefined : (ways.find(({ name }) => /key$/i.test(name)) ?? ways[0]);
  return fields.flatMap((field) => {
    const { place, name, isRequired } = field;
    const section = getOwn(SECTIONS, place);
    const plain = plainName(name);
    const isSpare =
      section && !isRequired && !COMPANION.test(plain) && (field !== way || plain.endsWith('securitytoken'));
    if (isSetBy(api, place, name)) return [];
    if (isSpare) return ownVariable(plain, api) || !security ? [] : `Its optional credential ${name} is not sent.`;

    const key = section ? undefined : [`${place}_${name}`, name].find((it) => getOwn(read.input.properties, it));
    if (!section && key === undefined)
      return `Its credential ${name} is inside an argument, where a caller must give it.`;
    if (!security) {
      if (place === 'path') return `Its credential ${name} is in the path, where a caller must give it.`;
      if (key) remove(read, http, key, name);
      return `Its credential ${name} is no argument, and is sent only if the API's own credential has that name.`;
    }
    const variable =
      ownVariable(plain, api) ??
      security.settings.variable(`field ${plain.replace(/^x(?=api|auth)/, '')}`, name, `${place}_${name}`);
    if (section) http[section] = { ...http[section], [name]: variable };
    else {
      read.bind = { ...read.bind, [key as string]: variable };
      untie(read, key as string);
    }
    return `The server fills its ${name} from ${variable.env}${plain === 'authorization' ? ', which must include any prefix, such as "Bearer "' : ''}.`;
  });
}

/** The API's own secret, if a field of that name stands for it. */
function ownVariable(plain: string, { auth }: Partial<Api>): FromEnv | undefined {
  if (auth?.type === 'bearer') return TOKEN.test(plain) ? (auth.token as FromEnv) : undefined;
  if (auth?.type !== 'apiKey') return undefined;
  const own = plainName(auth.name);
  const isSame = own === plain || [TOKEN, API_KEY].some((kind) => kind.test(own) && kind.test(plain));
  return isSame ? (auth.key as FromEnv) : undefined;
}

/** An argument that no caller gives can neither require another nor be required by one. */
function untie({ input }: Read, key: string): void {
  if (!input.dependentRequired) return;
  const { [key]: _own, ...others } = input.dependentRequired;
  input.dependentRequired = mapValues(others, (names) => names.filter((it) => it !== key));
}

function remove(read: Read, http: HttpConfig, key: string, name: string): void {
  const { input } = read;
  untie(read, key);
  delete input.properties?.[key];
  input.required &&= input.required.filter((it) => it !== key);
  if (valueAt(http.bodyTemplate, [name]) !== undefined) delete (http.bodyTemplate as JsonObject)[name];
}
