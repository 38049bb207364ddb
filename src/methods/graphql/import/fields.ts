// What a field is for, as far as the conventions of GraphQL APIs tell.
import {
  type GraphQLArgument,
  type GraphQLField,
  type GraphQLNamedType,
  getNamedType,
  getNullableType,
  isInterfaceType,
  isLeafType,
  isListType,
  isObjectType,
  isRequiredArgument,
  isScalarType,
} from 'graphql';
import { isSecretName } from '../../../importers/classes/credentials.js';

export type Field = GraphQLField<unknown, unknown>;

export const PAGE_SIZE = 20;

export function fieldsOf(type: GraphQLNamedType): Field[] {
  return isObjectType(type) || isInterfaceType(type) ? Object.values(type.getFields()) : [];
}

export const typeOf = (field: Field): GraphQLNamedType => getNamedType(field.type);
export const isLeaf = (field: Field): boolean => isLeafType(typeOf(field));
export const has = (type: GraphQLNamedType, name: string): boolean => fieldsOf(type).some((it) => it.name === name);

export const isEdge = (type: GraphQLNamedType): boolean =>
  has(type, 'node') && (has(type, 'cursor') || type.name.endsWith('Edge'));

export const isConnection = (type: GraphQLNamedType): boolean =>
  (has(type, 'edges') || has(type, 'nodes')) && (has(type, 'pageInfo') || type.name.endsWith('Connection'));

/** Whether a field gives one page of many, which costs a service much when it is asked of each item of a list. */
export function isPaged(field: Field): boolean {
  const takesSize = field.args.some(({ name }) => /^(first|last|limit|take|pageSize|perPage|pagination)$/.test(name));
  return isConnection(typeOf(field)) || (takesSize && !isLeaf(field));
}

/** A connection's `first`, where the schema leaves it open. Services refuse a call that gives no page size all the same. */
export function openPageSize(field: Field): GraphQLArgument | undefined {
  const first = isConnection(typeOf(field)) ? field.args.find(({ name }) => name === 'first') : undefined;
  const type = first && getNullableType(first.type);
  const isSettled = field.args.some(
    (it) => /^(first|last)$/.test(it.name) && (isRequiredArgument(it) || (it.defaultValue ?? null) !== null),
  );
  return isScalarType(type) && type.name !== 'String' && !isSettled ? first : undefined;
}

/** A lookup by one of several keys declares each as optional, and needs one. */
export function needsArguments(field: Field): boolean {
  const isLookup = !isLeaf(field) && !isListType(getNullableType(field.type)) && !isPaged(field);
  const isKey = ({ name, defaultValue }: GraphQLArgument) =>
    defaultValue === undefined && /^(o?id|name|number|key|slug|handle|login|path)$|Id$/.test(name);
  return field.args.some((it) => isRequiredArgument(it) || (isLookup && isKey(it)));
}

export function holdsSecret(field: Field): boolean {
  const type = typeOf(field);
  return isScalarType(type) && !/^(Boolean|Int|Float)$/.test(type.name) && isSecretName(field.name);
}

/** From what says which thing it is, to what is commonly asked of it. */
const RANKS = [
  /^(_?id|uuid|message)$/,
  /^(name|title|login|username|displayName|label)$/,
  /^(number|identifier|key|code|slug|handle|sku|url|field)$/,
  /^(state|status|type|kind|amount|body|text|description|summary)$/,
  /^(author|owner|user|creator|assignee|customer|price|cost|total|(created|updated)(At|_at))$/,
  /^name[A-Z_]|(Name|Count|_name|_count)$/,
];
/** These come after all others, as they mostly repeat one in another form. */
const REPEATS = /^viewer[A-Z]|(HTML|Html|Path|Url)$/;

export const isIdentifying = (field: Field): boolean => rankOf(field) < 3;
export const isInformative = (field: Field): boolean => rankOf(field) < RANKS.length;

function rankOf({ name }: Field): number {
  const rank = RANKS.findIndex((pattern) => pattern.test(name));
  return rank >= 0 ? rank : RANKS.length + Number(REPEATS.test(name));
}

/** The `most` fields that say the most, in the schema's order. */
export function mostInformative(fields: Field[], most: number): Field[] {
  const chosen = new Set(fields.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, most));
  return fields.filter((it) => chosen.has(it));
}
