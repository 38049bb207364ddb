import {
  type GraphQLArgument,
  type GraphQLInputField,
  type GraphQLLeafType,
  type GraphQLNamedInputType,
  type GraphQLType,
  getNamedType,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isListType,
  isNonNullType,
  isScalarType,
} from 'graphql';
import { getOwn } from '../../../base/json.js';
import { described, SharedSchemas } from '../../../importers/schemas.js';
import type { SchemaObject } from '../../../schema/schema.js';

const SCALARS: Record<string, SchemaObject> = {
  ID: { type: 'string' },
  String: { type: 'string' },
  Boolean: { type: 'boolean' },
  Float: { type: 'number' },
  Int: { type: 'integer' },
};

/** Puts a type's lists and nulls around the schema of its named type. */
export function wrapped(type: GraphQLType, named: SchemaObject): SchemaObject {
  const bare = getNullableType(type);
  const schema: SchemaObject = isListType(bare) ? { type: 'array', items: wrapped(bare.ofType, named) } : named;
  if (isNonNullType(type)) return schema;
  if (schema.$ref) return { anyOf: [schema, { type: 'null' }] };
  return typeof schema.type === 'string' ? { ...schema, type: [schema.type, 'null'] } : schema;
}

/** Describes scalars, enums and input objects. The last two are shared. */
export class TypeSchemas {
  readonly shared = new SharedSchemas();
  /** The custom scalars that arguments have. */
  readonly customScalars = new Set<string>();

  /** A default is told and not applied, since the service applies its own. */
  objectOf(fields: readonly (GraphQLArgument | GraphQLInputField)[]): SchemaObject {
    const required = fields.filter((it) => isNonNullType(it.type) && it.defaultValue === undefined);
    const properties = fields.map(({ name, type, description, defaultValue }) => [
      name,
      described(
        wrapped(type, this.#input(getNamedType(type))),
        description,
        defaultValue === undefined ? undefined : `The default is ${JSON.stringify(defaultValue)}.`,
      ),
    ]);
    return {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required: required.map(({ name }) => name) }),
      additionalProperties: false,
    };
  }

  /** A schema does not say what a custom scalar looks like, so it may be any JSON. */
  leaf(type: GraphQLLeafType): SchemaObject {
    if (!isEnumType(type))
      return getOwn(SCALARS, type.name) ?? described({}, `Of type ${type.name}.`, type.description);
    const values = type.getValues();
    const meanings = values.map(({ name, description }) => description && `${name}: ${description}`);
    return this.shared.refer(type.name, () =>
      described({ type: 'string', enum: values.map(({ name }) => name) }, type.description, ...meanings),
    );
  }

  #input(type: GraphQLNamedInputType): SchemaObject {
    if (isScalarType(type) && !getOwn(SCALARS, type.name)) this.customScalars.add(type.name);
    if (!isInputObjectType(type)) return this.leaf(type);
    const rule = type.isOneOf ? 'Give exactly one field.' : undefined;
    return this.shared.refer(type.name, () =>
      described(this.objectOf(Object.values(type.getFields())), type.description, rule),
    );
  }
}
