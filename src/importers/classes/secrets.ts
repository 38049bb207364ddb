import { isObject, type JsonObject } from '../../base/json.js';
import type { Reply } from '../evidence.js';
import { nameOf, type Secrecy, secrecyOf } from './credentials.js';

/** A secret that is further into a reply than this belongs to something that the reply only mentions. */
export const NEAR = 4;
const FURTHEST = 6;

const OF_A_RECORD = /(^| )(id|sid|uuid|arn|name|label|created|creation)( |$)/;
const ENVELOPE =
  /^(propert(y|ie)|data|attribute|result|response|item|value|body|payload|node|edge|return|.* (result|response))$/;

export interface Secret {
  path: string[];
  /** One for each field on the way, and one for each thing with an id of its own. Envelopes are free. */
  distance: number;
}

export interface Search {
  /** It is a read, so a field that is shown only once is not in the reply. */
  isRead: boolean;
  /** Its name says that it is about a secret, so a field that is only called `value` is one. */
  isAboutSecret: boolean;
}

interface Field {
  key: string;
  schema: unknown;
  /** The distance from its parent to it. */
  step: number;
  /** Set if it holds a secret itself. */
  secrecy?: Secrecy;
  /** A list in something that has no id, as a page of results is. */
  isBareList: boolean;
  isExpandable: boolean;
}

/** What is known of a schema: its fields, and the nearest secret for each kind of search and each distance. */
interface Known {
  fields: Field[];
  nearest: Map<number, Secret | undefined>;
}

/** By schema, since operations share most of theirs. */
const known = new WeakMap<object, Known>();

/** The nearest field of a reply that holds a secret. With `pick`, only those paths count. */
export function secretIn({ schema, resolve }: Reply, search: Search, pick?: string[]): Secret | undefined {
  const kind = (Number(search.isRead) + 2 * Number(search.isAboutSecret)) * (FURTHEST + 1);

  function knownOf(node: unknown): Known | undefined {
    if (!isObject(node)) return undefined;
    let found = known.get(node);
    if (!found) {
      const target = typeof node.$ref === 'string' && !node.properties ? resolve(node.$ref) : node;
      if (!isObject(target)) return undefined;
      found = known.get(target) ?? { fields: fieldsOf(target, resolve), nearest: new Map() };
      known.set(target, found).set(node, found);
    }
    return found;
  }

  function within(node: unknown, left: number): Secret | undefined {
    const found = left < 0 ? undefined : knownOf(node);
    if (!found || found.nearest.has(kind + left)) return found?.nearest.get(kind + left);
    // This entry ends a cycle of envelopes.
    found.nearest.set(kind + left, undefined);
    let best: Secret | undefined;
    for (const field of found.fields) {
      if (field.isExpandable) continue;
      const secret = through(field, left === FURTHEST && field.isBareList ? 0 : field.step, left);
      if (secret && (!best || secret.distance < best.distance)) best = secret;
    }
    found.nearest.set(kind + left, best);
    return best;
  }

  function through({ key, schema: inner, secrecy }: Field, step: number, left: number): Secret | undefined {
    if (secrecy && ((secrecy.isShownOnce && search.isRead) || (secrecy.isBare && !search.isAboutSecret)))
      return undefined;
    const secret = secrecy ? { path: [], distance: secrecy.doubt } : within(inner, left - step);
    return secret && secret.distance + step <= left
      ? { path: [key, ...secret.path], distance: secret.distance + step }
      : undefined;
  }

  /** What a person picked is near, however deep it lies. */
  function along(node: unknown, [key, ...rest]: string[]): Secret[] {
    return (knownOf(node)?.fields ?? [])
      .filter((field) => field.key === key)
      .flatMap((field) =>
        rest.length === 0 || field.secrecy
          ? (through(field, 0, FURTHEST) ?? [])
          : along(field.schema, rest).map(({ path, distance }) => ({ path: [field.key, ...path], distance })),
      );
  }

  if (!pick) return within(schema, FURTHEST);
  return pick.flatMap((path) => along(schema, path.split('.'))).sort((a, b) => a.distance - b.distance)[0];
}

/** The fields that are secrets, or have fields of their own. */
function fieldsOf(node: JsonObject, resolve: Reply['resolve']): Field[] {
  const own = partsOf(node, resolve);
  const entries = entriesOf(own);
  const toll = hasId(own) ? 1 : 0;
  return entries.flatMap(([key, schema]) => {
    const parts = partsOf(schema, resolve);
    const secrecy = secrecyOf(key, parts);
    if (!secrecy && !parts.some((it) => it.properties)) return [];
    const name = nameOf(key);
    if (/^(link|tag|meta|paging|pagination|page info)$/.test(name) || parts.some((it) => it.writeOnly === true))
      return [];
    const isList = parts.some((it) => it.items);
    const isFree = !isList && ENVELOPE.test(name);
    // A thing lists what it owns, and only mentions the one other thing that it points to.
    const isMention = toll > 0 && !isList && hasId(parts);
    return {
      key,
      schema,
      step: toll + (isFree ? 0 : 1) + (isMention ? 1 : 0),
      secrecy,
      isBareList: isList && toll === 0,
      isExpandable: isExpandable(parts),
    };
  });
}

/** Whether a reply is shown to be records about things: it has their ids, names or dates, at its top or just below. */
export function isOfRecords({ schema, resolve }: Reply, depth = 2): boolean {
  return entriesOf(partsOf(schema, resolve)).some(
    ([key, field]) =>
      OF_A_RECORD.test(nameOf(key)) || (depth > 0 && isOfRecords({ schema: field, resolve }, depth - 1)),
  );
}

/** A schema with all that describe the same value, or each item of it. */
function partsOf(schema: unknown, resolve: Reply['resolve']): JsonObject[] {
  const parts: JsonObject[] = [];
  const add = (part: unknown) => isObject(part) && !parts.includes(part) && parts.push(part);
  add(schema);
  for (const { $ref, allOf, anyOf, oneOf, items, additionalProperties } of parts) {
    if (typeof $ref === 'string') add(resolve($ref));
    add(items);
    add(additionalProperties);
    for (const list of [allOf, anyOf, oneOf]) if (Array.isArray(list)) list.forEach(add);
  }
  return parts;
}

const entriesOf = (parts: JsonObject[]): [string, unknown][] =>
  parts.flatMap(({ properties }) => Object.entries(isObject(properties) ? properties : {}));
const hasId = (parts: JsonObject[]): boolean =>
  parts.some(({ properties }) => isObject(properties) && ['id', 'Id', 'ID'].some((key) => key in properties));

/** An id that becomes a whole object only on request. */
function isExpandable(parts: JsonObject[]): boolean {
  return parts.some(({ anyOf, oneOf }) => {
    const list = anyOf ?? oneOf;
    if (!Array.isArray(list)) return false;
    const choices = list.filter(isObject);
    return choices.some((it) => it.type === 'string' && !it.enum) && choices.some((it) => it.$ref);
  });
}
