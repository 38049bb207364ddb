import { type GraphQLField, type GraphQLSchema, getNullableType } from 'graphql';
import { SetupError } from '../../catalog/setup-error.js';
import { asArguments } from '../arguments.js';
import type { Imported, Importer, Operation } from '../imported.js';
import { TypeSchemas } from './schemas.js';
import { block, select } from './selection.js';
import { isEndpoint, readSchema } from './source.js';

type Field = GraphQLField<unknown, unknown>;

export const importer: Importer = async (context) => {
  const schema = await readSchema(context);
  const roots = {
    query: schema.getQueryType(),
    mutation: schema.getMutationType(),
    subscription: schema.getSubscriptionType(),
  };
  const fields = Object.entries(roots).flatMap(([kind, root]) =>
    Object.values(root?.getFields() ?? {}).map((field) => ({ kind, field })),
  );
  if (fields.length === 0)
    throw new SetupError(`${context.source} has no Query or Mutation type, so there is nothing to call.`);

  const url = isEndpoint(context) ? new URL(context.source) : undefined;
  const types = new TypeSchemas();
  const imported: Imported = {
    api: { baseUrl: url && url.origin + url.pathname },
    operations: [],
    schemas: types.shared.all,
    skipped: [],
    notes: url?.search
      ? ['The query of the URL may hold a key, so it was not stored. Add it under the API\'s "auth".']
      : [],
  };
  for (const [index, { kind, field }] of fields.entries()) {
    context.progress(index + 1, fields.length);
    const id = `${kind} ${field.name}`;
    if (!context.wants({ id, name: field.name })) continue;
    if (kind === 'subscription')
      imported.skipped.push({ id, reason: 'a subscription has no end, and a tool answers once' });
    else imported.operations.push({ id, ...operationOf(kind, field, schema, types) });
  }
  return imported;
};

function operationOf(kind: string, field: Field, schema: GraphQLSchema, types: TypeSchemas): Omit<Operation, 'id'> {
  const { name, args } = field;
  const selection = select(field.type, schema, types);
  const { input, mapping } = asArguments(types.objectOf(args));
  // An argument's default applies only if its variable may be left out.
  const declared = args.map(
    (it) => `$${it.name}: ${it.defaultValue === undefined ? it.type : getNullableType(it.type)}`,
  );
  const passed = args.map((it) => `${it.name}: $${it.name}`);
  const query = `${kind} ${name}${bracketed(declared)}${block([name + bracketed(passed) + selection.text])}\n`;
  return {
    name,
    effect: kind === 'query' ? 'safe' : 'changes',
    description: field.description ?? undefined,
    deprecated: field.deprecationReason != null,
    input,
    output: { type: 'object', properties: { [name]: selection.schema }, required: [name] },
    method: { graphql: { query, variables: mapping } },
  };
}

function bracketed(items: string[]): string {
  return items.length > 0 ? `(${items.join(', ')})` : '';
}
