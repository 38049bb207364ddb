import { type GraphQLLeafType, type GraphQLNamedType, type GraphQLSchema, isAbstractType, isObjectType } from 'graphql';
import { claimName } from '../../../base/words.js';
import type { SchemaObject } from '../../../schema/schema.js';
import {
  type Field,
  fieldsOf,
  has,
  holdsSecret,
  isConnection,
  isEdge,
  isIdentifying,
  isInformative,
  isLeaf,
  isPaged,
  mostInformative,
  needsArguments,
  openPageSize,
  PAGE_SIZE,
  typeOf,
} from './fields.js';
import { type TypeSchemas, wrapped } from './schemas.js';

const MAX_FIELDS = 100;
const MIN_SHARE = 30;
/** As many fields as a value such as an address has, or as many objects as a payload has. */
const FEW = 8;
const MAX_CASES = 40;

/** How much is asked of an object. In a `brief` plan, the objects inside it only say which they are. */
interface Plan {
  depth: number;
  /** How many scalars and how many objects, if not all. */
  leaves?: number;
  objects?: number;
  isBrief?: boolean;
}

/** From the fullest to the barest. */
const PLANS: Plan[] = [
  { depth: 3 },
  { depth: 3, isBrief: true },
  { depth: 2, isBrief: true },
  ...[70, 40, 20].map((leaves) => ({ depth: 2, leaves, objects: leaves / 10, isBrief: true })),
  ...[20, 12, 8, 5, 3, 2].map((leaves) => ({ depth: 1, leaves, isBrief: true })),
];

/** Why fields were left out. */
export type Omission = 'arguments' | 'size' | 'secret';

/** What to ask for after a field's name, and the schema of what comes back. */
export interface Selection {
  text: string;
  schema: SchemaObject;
  omissions: Omission[];
}

interface Member extends Selection {
  field: Field;
}

export function block(lines: string[]): string {
  return ` {\n${lines.join('\n').replace(/^/gm, '  ')}\n}`;
}

const ONLY_TYPENAME: Selection = {
  text: block(['__typename']),
  schema: { type: 'object', properties: { __typename: { type: 'string' } } },
  omissions: ['arguments'],
};

/** Chooses what operations ask for: what each is for in as much detail as fits, and the wrappers around it whole. */
export class Selector {
  readonly #fitted = new Map<string, Selection | undefined>();
  /** The types that a query or a mutation's payload gives, the most often given first. */
  readonly #main: GraphQLNamedType[];

  constructor(
    private readonly schema: GraphQLSchema,
    private readonly types: TypeSchemas,
  ) {
    const typesIn = (type?: GraphQLNamedType | null) => (type ? fieldsOf(type).map(typeOf) : []);
    const given = [...typesIn(schema.getQueryType()), ...typesIn(schema.getMutationType()).flatMap(typesIn)];
    const counts = new Map<GraphQLNamedType, number>();
    for (const type of given) counts.set(type, (counts.get(type) ?? 0) + 1);
    this.#main = [...counts].sort(([, a], [, b]) => b - a).map(([type]) => type);
  }

  select(field: Field): Selection {
    const type = typeOf(field);
    const objects = fieldsOf(type).filter((it) => !isLeaf(it));
    // A payload or a page has no identity of its own.
    const isWrapper = isObjectType(type) && (isConnection(type) || (!has(type, 'id') && objects.length <= FEW));
    if (isLeaf(field)) return this.#leaf(field);
    const inner = isWrapper ? this.#wrapper(type, MAX_FIELDS, []) : this.#fit(type, MAX_FIELDS);
    return memberOf(field, inner ?? ONLY_TYPENAME);
  }

  #wrapper(type: GraphQLNamedType, room: number, above: GraphQLNamedType[]): Selection | undefined {
    const offered = this.#offered(type);
    const usable = offered.filter((it) => !needsArguments(it));
    let objects = usable.filter((it) => !isLeaf(it));
    const isPage = isConnection(type);
    const isCore = ({ name }: Field) => /^(nodes?|edges)$/.test(name);
    // A connection's edges hold its nodes again.
    if (isPage && objects.some(({ name }) => name === 'nodes')) objects = objects.filter((it) => it.name !== 'edges');
    const unpaged = objects.filter((it) => !isPaged(it) || it.args.length === 0);
    const isPagedLeftOut = unpaged.length > 0 && unpaged.length < objects.length;
    if (isPagedLeftOut) objects = unpaged;
    const subjects = objects.filter((it) => !/^pageInfo$|(errors|warnings)$/i.test(it.name));
    const share = Math.max(MIN_SHARE, Math.floor(room / Math.max(1, subjects.length)));

    const members = usable.flatMap((field) => {
      if (isLeaf(field)) return this.#leaf(field);
      if (!objects.includes(field)) return [];
      const inner = typeOf(field);
      const own = isPage || isEdge(type) ? (isCore(field) ? room : MIN_SHARE) : share;
      const wraps = (isEdge(inner) || isConnection(inner)) && !above.includes(inner) && above.length < 2;
      const selection = wraps ? this.#wrapper(inner, own, [...above, type]) : this.#fit(inner, own);
      const size = openPageSize(field) ? `(first: ${PAGE_SIZE})` : '';
      return selection ? memberOf(field, { ...selection, text: size + selection.text }) : [];
    });
    return joined(members, [], isPagedLeftOut || usable.length < offered.length ? ['arguments'] : []);
  }

  /** The fullest selection of at most `room` fields, or else the barest. */
  #fit(type: GraphQLNamedType, room: number): Selection | undefined {
    const key = `${type.name} ${room}`;
    if (!this.#fitted.has(key)) {
      for (const plan of PLANS) {
        const budget = { left: plan === PLANS.at(-1) ? Number.POSITIVE_INFINITY : room };
        this.#fitted.set(key, this.#object(type, plan, [], budget));
        if (budget.left >= 0) break;
      }
    }
    return this.#fitted.get(key);
  }

  /** Gives nothing if the type has nothing to ask for. Once the budget is spent, what it gives is of no use. */
  #object(type: GraphQLNamedType, plan: Plan, above: GraphQLNamedType[], budget: { left: number }) {
    const isBrief = plan.isBrief && above.length > 0;
    const omissions: Omission[] = [];
    const membersOf = (owner: GraphQLNamedType, offered: Field[]): Member[] => {
      const usable = offered.filter((it) => !needsArguments(it) && !isPaged(it));
      // A secret is not what an operation is for when it is one field of many, or of an object that is only mentioned.
      const isIncidental = above.length > 0 || usable.length > MIN_SHARE;
      const all = usable.filter((it) => isLeaf(it) && !(isIncidental && holdsSecret(it)));
      const secrets = usable.filter(isLeaf).length - all.length;
      if (secrets > 0) omissions.push('secret');
      const isCut = isBrief && all.length > FEW;
      const most = isCut ? all.filter(isIdentifying).length : (plan.leaves ?? all.length);
      // A short selection is not filled up with any field, as each may need a permission of its own.
      const isShort = all.length > most && most < 20;
      const leaves = mostInformative(
        all,
        isShort ? Math.max(2, Math.min(most, all.filter(isInformative).length)) : most,
      );
      const nested = usable.filter((it) => !isLeaf(it));
      const objects = mostInformative(nested, plan.objects ?? nested.length);
      // A type inside itself gives its scalars, which say what it is, and goes no further.
      const descends = above.length + 1 < plan.depth && !above.includes(type) && !isCut;
      const members = usable.flatMap((field) => {
        if (budget.left < 0 || (isLeaf(field) ? !leaves.includes(field) : !descends || !objects.includes(field)))
          return [];
        const inner = isLeaf(field) ? undefined : this.#object(typeOf(field), plan, [...above, owner], budget);
        if (!isLeaf(field) && !inner) return [];
        budget.left--;
        return inner ? memberOf(field, inner) : this.#leaf(field);
      });
      if (usable.length < offered.length) omissions.push('arguments');
      if (members.length + secrets < usable.length && !above.includes(type)) omissions.push('size');
      return members;
    };

    const own = membersOf(type, this.#offered(type));
    const possible = isAbstractType(type) ? this.schema.getPossibleTypes(type) : [];
    // Beside the point, what an interface's types have in common is enough.
    const isEnough = isBrief && (own.length > 0 || possible.length > FEW);
    const isVast = possible.length > (own.length > 0 ? MAX_CASES : MAX_FIELDS);
    const main = () => this.#main.filter((it) => possible.some((other) => other === it)).slice(0, 2 * FEW);
    const asked: readonly GraphQLNamedType[] = isEnough ? [] : isVast ? main() : possible;
    if (asked.length < possible.length) omissions.push('size');
    const cases = possible.map((it): Case => {
      const more = asked.includes(it) ? this.#offered(it).filter(({ name }) => !has(type, name)) : [];
      return [it.name, membersOf(it, more)];
    });
    return joined(own, cases, omissions);
  }

  /** A field that leads back to the root would ask for the whole API, or run its mutations. */
  #offered(type: GraphQLNamedType): Field[] {
    const roots: unknown[] = [this.schema.getQueryType(), this.schema.getMutationType()];
    return fieldsOf(type).filter((it) => it.deprecationReason == null && !roots.includes(typeOf(it)));
  }

  #leaf(field: Field): Member {
    const schema = this.types.leaf(typeOf(field) as GraphQLLeafType);
    return memberOf(field, { text: '', schema, omissions: [] });
  }
}

function memberOf(field: Field, inner: Selection): Member {
  return { ...inner, field, schema: wrapped(field.type, inner.schema) };
}

/** One type of an interface or a union, and what is asked of it alone. */
type Case = [name: string, members: Member[]];

function joined(own: Member[], cases: Case[], omissions: Omission[]): Selection | undefined {
  const members = new Map(own.map((it) => [it.field.name, it]));
  const lines = own.map(({ field, text }) => field.name + text);
  const required = [...members.keys()];
  for (const [typeName, more] of cases) {
    const asked = more.map((member) => {
      const { name, type } = member.field;
      const rival = members.get(name);
      // GraphQL refuses two shapes under one name, even in fragments that exclude each other.
      const clashes =
        rival && (rival.field.name !== name || String(rival.field.type) !== String(type) || rival.text !== member.text);
      const key = clashes ? claimName(`${typeName}_${name}`, new Set(members.keys())) : name;
      members.set(key, member);
      return `${clashes ? `${key}: ` : ''}${name}${member.text}`;
    });
    if (asked.length > 0) lines.push(`... on ${typeName}${block(asked)}`);
  }

  const properties = Object.fromEntries([...members].map(([key, { schema }]) => [key, schema]));
  if (cases.length > 0) {
    lines.unshift('__typename');
    required.unshift('__typename');
    properties.__typename = {
      type: 'string',
      ...(cases.length <= MAX_CASES && { enum: cases.map(([name]) => name) }),
    };
  }
  if (lines.length === 0) return undefined;
  return {
    text: block(lines),
    schema: { type: 'object', properties, required },
    omissions: [...new Set([...omissions, ...[...members.values()].flatMap((it) => it.omissions)])],
  };
}
