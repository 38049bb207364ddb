import { GraphQLNonNull, type GraphQLObjectType, type GraphQLSchema, getNullableType, isObjectType } from 'graphql';
import { SetupError } from '../../../base/setup-error.js';
import { asArguments } from '../../../importers/arguments.js';
import type { Imported, Importer, Operation } from '../../../importers/imported.js';
import type { SchemaObject } from '../../../schema/schema.js';
import { type Field, fieldsOf, openPageSize, PAGE_SIZE } from './fields.js';
import { operationNotes, scalarNotes } from './notes.js';
import { TypeSchemas, wrapped } from './schemas.js';
import { block, type Selection, Selector } from './selection.js';
import { isEndpoint, readSchema } from './source.js';

/** A field that can be called: one of a root, or of a `group` under a root. */
interface Call {
  kind: string;
  field: Field;
  owner: GraphQLObjectType;
  group?: Field;
}

export const importer: Importer = async (context) => {
  const schema = await readSchema(context);
  const roots = {
    query: schema.getQueryType(),
    mutation: schema.getMutationType(),
    subscription: schema.getSubscriptionType(),
  };
  const fields = Object.entries(roots).flatMap(([kind, root]) => (root ? callsOf(kind, root, schema) : []));
  if (fields.length === 0)
    throw new SetupError(`${context.source} has no Query or Mutation type, so there is nothing to call.`);

  const url = isEndpoint(context) ? new URL(context.source) : undefined;
  const types = new TypeSchemas();
  const imported: Imported = {
    api: { baseUrl: url && url.origin + url.pathname },
    operations: [],
    mergeRules: { selection: 'query' },
    schemas: types.shared.all,
    skipped: [],
    notes: url?.search
      ? ['The query of the URL may hold a key, so it was not stored. Add it under the API\'s "auth".']
      : [],
  };
  const selector = new Selector(schema, types);
  for (const [index, call] of fields.entries()) {
    context.progress(index + 1, fields.length);
    const path = [call.group?.name ?? [], call.field.name].flat();
    const [id, name] = [`${call.kind} ${path.join('.')}`, path.join('_')];
    if (!context.wants({ id, name })) continue;
    if (call.kind === 'subscription') {
      imported.skipped.push({ id, reason: 'a subscription has no end, and a tool answers once' });
      continue;
    }
    const selection = selector.select(call.field);
    const notes = operationNotes(call.field, call.owner, selection.omissions, schema);
    imported.operations.push({ id, ...operationOf(name, call, selection, types), notes });
  }
  imported.notes?.push(...scalarNotes(types.customScalars));
  return imported;
};

/** A field such as `orders: OrderMutations` only groups operations. Selecting all of its fields would run them all. */
function callsOf(kind: string, root: GraphQLObjectType, schema: GraphQLSchema): Call[] {
  return fieldsOf(root).flatMap((field): Call[] => {
    const owner = getNullableType(field.type);
    const isGroup =
      field.args.length === 0 &&
      isObjectType(owner) &&
      owner !== root &&
      owner !== schema.getQueryType() &&
      (/(Mutations|Queries)$/.test(owner.name) ||
        (/(Mutation|Query|Ops|Operations)$/.test(owner.name) && fieldsOf(owner).some(({ args }) => args.length > 0)));
    if (!isGroup) return [{ kind, field, owner: root }];
    return fieldsOf(owner).map((inner) => ({ kind, field: inner, owner, group: field }));
  });
}

function operationOf(
  name: string,
  { kind, field, group }: Call,
  selection: Selection,
  types: TypeSchemas,
): Omit<Operation, 'id'> {
  const first = openPageSize(field);
  // The page size has a default, and cannot be null.
  const args = field.args.map((it) =>
    it === first ? { ...it, type: new GraphQLNonNull(getNullableType(it.type)), defaultValue: PAGE_SIZE } : it,
  );
  const { input, mapping } = asArguments(types.objectOf(args));
  // An argument's default applies only if its variable may be left out.
  const declared = args.map((it) => {
    const type = it.defaultValue === undefined ? it.type : getNullableType(it.type);
    return `$${it.name}: ${type}${it.name === first?.name ? ` = ${PAGE_SIZE}` : ''}`;
  });
  const asked = field.name + bracketed(args.map((it) => `${it.name}: $${it.name}`)) + selection.text;
  const query = `${kind} ${name}${bracketed(declared)}${block([group ? group.name + block([asked]) : asked])}\n`;
  const output = holding(field, selection.schema);
  return {
    name,
    effect: kind === 'query' ? 'safe' : 'changes',
    description: field.description ?? undefined,
    deprecated: field.deprecationReason != null,
    input,
    output: group ? holding(group, wrapped(group.type, output)) : output,
    method: { graphql: { query, variables: mapping } },
  };
}

function holding({ name }: Field, schema: SchemaObject): SchemaObject {
  return { type: 'object', properties: { [name]: schema }, required: [name] };
}

function bracketed(items: string[]): string {
  return items.length > 0 ? `(${items.join(', ')})` : '';
}
