import {
  type GraphQLCompositeType,
  type GraphQLField,
  type GraphQLOutputType,
  type GraphQLSchema,
  getNamedType,
  isAbstractType,
  isLeafType,
  isRequiredArgument,
  isUnionType,
} from 'graphql';
import type { SchemaObject } from '../../catalog/schema.js';
import { claimName } from '../../catalog/words.js';
import { type TypeSchemas, wrapped } from './schemas.js';

const DEEPEST = 3;
const MOST_FIELDS = 150;

/** What to ask for after a field's name, and the schema of what comes back. */
export interface Selection {
  text: string;
  schema: SchemaObject;
}

interface Member extends Selection {
  name: string;
  type: string;
}

/** The deepest selection that stays within the bounds. A type's own scalars are always asked for, however many. */
export function select(type: GraphQLOutputType, schema: GraphQLSchema, types: TypeSchemas): Selection {
  const named = getNamedType(type);
  if (isLeafType(named)) return { text: '', schema: wrapped(type, types.leaf(named)) };
  for (let depth = DEEPEST; ; depth--) {
    const selector = new Selector(schema, types, depth);
    const selection = selector.object(named, []) ?? {
      text: block(['__typename']),
      schema: { type: 'object', properties: { __typename: { type: 'string' } } },
    };
    if (depth === 1 || !selector.isOverfull) return { ...selection, schema: wrapped(type, selection.schema) };
  }
}

export function block(lines: string[]): string {
  return ` {\n${lines.join('\n').replace(/^/gm, '  ')}\n}`;
}

class Selector {
  #fields = 0;

  constructor(
    private readonly schema: GraphQLSchema,
    private readonly types: TypeSchemas,
    private readonly depth: number,
  ) {}

  get isOverfull(): boolean {
    return this.#fields > MOST_FIELDS;
  }

  /** Gives `undefined` if the type has nothing to ask for. */
  object(type: GraphQLCompositeType, above: GraphQLCompositeType[]): Selection | undefined {
    // A type inside itself gives its scalars, which say what it is, and goes no further.
    const descends = above.length + 1 < this.depth && !above.includes(type);
    const membersOf = (owner: GraphQLCompositeType, fields: GraphQLField<unknown, unknown>[]) =>
      fields.flatMap((field) => this.#member(field, descends ? [...above, owner] : undefined) ?? []);
    const own = isUnionType(type) ? {} : type.getFields();
    const members = new Map(membersOf(type, Object.values(own)).map((it) => [it.name, it]));
    const lines = [...members.values()].map(({ name, text }) => name + text);
    const required = [...members.keys()];
    const cases = isAbstractType(type) ? this.schema.getPossibleTypes(type) : [];

    for (const possible of cases) {
      const more = membersOf(
        possible,
        Object.values(possible.getFields()).filter(({ name }) => !Object.hasOwn(own, name)),
      );
      const asked = more.map((member) => {
        const rival = members.get(member.name);
        // GraphQL refuses two shapes under one name, even in fragments that exclude each other.
        const clashes = rival && (rival.type !== member.type || rival.text !== member.text);
        const key = clashes ? claimName(`${possible.name}_${member.name}`, new Set(members.keys())) : member.name;
        members.set(key, member);
        return `${clashes ? `${key}: ` : ''}${member.name}${member.text}`;
      });
      if (asked.length > 0) lines.push(`... on ${possible.name}${block(asked)}`);
    }

    const properties = Object.fromEntries([...members].map(([key, { schema }]) => [key, schema]));
    if (cases.length > 0) {
      lines.unshift('__typename');
      required.unshift('__typename');
      properties.__typename = { type: 'string', enum: cases.map(({ name }) => name) };
    }
    if (lines.length === 0) return undefined;
    return { text: block(lines), schema: { type: 'object', properties, required } };
  }

  /** Without `above`, only a scalar or an enum is taken. */
  #member(field: GraphQLField<unknown, unknown>, above: GraphQLCompositeType[] | undefined): Member | undefined {
    const named = getNamedType(field.type);
    // A payload that leads back to the root would ask for the whole API, or run its mutations.
    const isRoot = named === this.schema.getQueryType() || named === this.schema.getMutationType();
    if (isRoot || field.deprecationReason != null || field.args.some(isRequiredArgument)) return undefined;
    const inner = isLeafType(named)
      ? { text: '', schema: this.types.leaf(named) }
      : above && !this.isOverfull && this.object(named, above);
    if (!inner) return undefined;
    this.#fields++;
    return { name: field.name, type: String(field.type), text: inner.text, schema: wrapped(field.type, inner.schema) };
  }
}
