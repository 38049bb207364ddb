import { canonicalJson } from '../../base/json.js';
import { includedIn } from '../applies.js';
import type { Resolve } from '../references.js';
import { ASSERTIONS, isSchemaObject, type Schema, type SchemaObject, typesOf } from '../schema.js';
import { type Constraint, KINDS, type Kind, kindOf, type Term } from './shape.js';

/** One way to satisfy a term: the schema objects that apply once a branch of each union is chosen. */
export interface Reading {
  nodes: SchemaObject[];
  /** The branch taken of each `oneOf`. */
  choices: [union: Schema[], branch: number][];
  /** Unions that were too many to multiply out. They only name keys, like a condition. */
  skipped: Schema[][];
  description?: string;
}

const MAX_READINGS = 256;

/** Unfolds schemas into readings. Its work is bounded: past the bound it gives fewer, wider ones. */
export class Reader {
  #work = 0;
  readonly #ids = new Map<Schema, number>();
  readonly #byText = new Map<string, Schema>();
  readonly #unions = new Map<string, Schema>();

  constructor(
    readonly resolve: Resolve,
    private readonly mostWork: number,
  ) {}

  get isSpent(): boolean {
    return this.#work > this.mostWork;
  }

  spend(work: number): void {
    this.#work += work;
  }

  /** Allows as much work again, for a reader that serves one job after another. */
  renew(): void {
    this.#work = 0;
  }

  /** `term` and all that it includes by `$ref` and `allOf`. */
  included(term: Term): Schema[] {
    const all = new Set(term);
    for (const schema of all)
      if (isSchemaObject(schema)) for (const part of includedIn(schema, this.resolve)) all.add(part);
    this.spend(all.size);
    return [...all];
  }

  /** Those schemas of `included` that can refuse a value. None means that anything is valid. */
  essence(term: Term): Schema[] {
    const asserts = (keyword: string) => ASSERTIONS.has(keyword) && keyword !== '$ref' && keyword !== 'allOf';
    return this.included(term)
      .filter((it) => it === false || (it !== true && Object.keys(it).some(asserts)))
      .map((it) => this.#interned(it));
  }

  /** Pydantic and others write a union of references out again wherever it is used. It must be one shape to recur. */
  #interned(schema: Schema): Schema {
    if (!isSchemaObject(schema) || schema.properties) return schema;
    const key = JSON.stringify(Object.entries(schema).filter(([keyword]) => ASSERTIONS.has(keyword)));
    if (!key.includes('"$ref":')) return schema;
    if (!this.#byText.has(key)) this.#byText.set(key, schema);
    return this.#byText.get(key) as Schema;
  }

  /** The same for the same terms in any order. There are finitely many, which is what makes recursion end. */
  keyOf(terms: readonly Term[]): string {
    const idOf = (schema: Schema) =>
      this.#ids.get(schema) ?? (this.#ids.set(schema, this.#ids.size).get(schema) as number);
    return [...new Set(terms.map((term) => `(${term.map(idOf).sort().join()})`))].sort().join('');
  }

  /** One schema for the union of `terms`: always the same object, so that `keyOf` knows it again. */
  unionOf(terms: readonly Term[]): Schema {
    const possible = terms.filter((term) => !term.includes(false));
    const schemas = possible.map((term): Schema => (term.length === 1 ? (term[0] as Schema) : { allOf: [...term] }));
    if (possible.length === 0) return false;
    const key = this.keyOf(possible);
    if (!this.#unions.has(key))
      this.#unions.set(key, schemas.length === 1 ? (schemas[0] as Schema) : { anyOf: schemas });
    return this.#unions.get(key) as Schema;
  }

  readings(terms: readonly Term[]): Reading[] {
    const start = (): Reading[] => [{ nodes: [], choices: [], skipped: [] }];
    return terms.flatMap((term) => term.reduce((readings, schema) => this.#apply(schema, readings), start()));
  }

  #apply(schema: Schema, readings: Reading[]): Reading[] {
    if (!isSchemaObject(schema)) return schema ? readings : [];
    this.spend(readings.reduce((sum, { nodes }) => sum + 1 + nodes.length, 0));
    const done = readings.filter(({ nodes }) => nodes.includes(schema));
    if (done.length === readings.length) return readings;
    let open = readings
      .filter((it) => !it.nodes.includes(schema))
      .map((it) => ({ ...it, nodes: [...it.nodes, schema] }));
    for (const part of includedIn(schema, this.resolve)) open = this.#apply(part, open);
    for (const union of [schema.anyOf, schema.oneOf]) {
      if (!union) continue;
      const isTooMany = this.isSpent || (open.length > 1 && open.length * union.length > MAX_READINGS);
      const before = open;
      const choose = (branch: Schema, index: number) => {
        const said = this.included([branch]).filter(isSchemaObject);
        const description = said.find((it) => it.description)?.description ?? said.find((it) => it.title)?.title;
        const choice: Reading['choices'] = union === schema.oneOf ? [[union, index]] : [];
        return before.map((it) => ({
          ...it,
          choices: [...it.choices, ...choice],
          description: description ?? it.description,
        }));
      };
      open = isTooMany
        ? before.map((it) => ({ ...it, skipped: [...it.skipped, union] }))
        : union.flatMap((branch, index) => this.#apply(branch, choose(branch, index)));
    }
    return [...done, ...open];
  }
}

/** The kinds of value that a reading's `type`s leave, and whether it has any `type`. */
export function kindsOf({ nodes }: Reading): { kinds: Kind[]; isTyped: boolean; isInteger: boolean } {
  const lists = nodes.map(typesOf).filter((types) => types !== undefined);
  const kinds = KINDS.filter((kind) =>
    lists.every((types) => types.includes(kind) || (kind === 'number' && types.includes('integer'))),
  );
  return { kinds, isTyped: lists.length > 0, isInteger: lists.some((types) => !types.includes('number')) };
}

/** The only values that a reading admits, if `enum` or `const` lists them. */
export function literalsOf(reading: Reading): unknown[] | undefined {
  const [first, ...rest] = reading.nodes.flatMap((node) => [
    ...('const' in node ? [[node.const]] : []),
    ...(node.enum ? [node.enum] : []),
  ]);
  if (!first) return undefined;
  const { kinds } = kindsOf(reading);
  const others = rest.map((values) => new Set(values.map(canonicalJson)));
  return [...new Set(first)].filter(
    (value) => kinds.includes(kindOf(value)) && others.every((set) => set.has(canonicalJson(value))),
  );
}

const KEYWORDS_OF: Record<Kind, string[]> = {
  string: ['format', 'pattern', 'minLength', 'maxLength'],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  boolean: [],
  null: [],
  array: ['minItems', 'maxItems', 'uniqueItems'],
  object: [
    'minProperties',
    'maxProperties',
    'dependentRequired',
    'dependentSchemas',
    'propertyNames',
    'patternProperties',
  ],
};

/** The keywords of a reading that bear on values of one kind alone. */
export function ownConstraints({ nodes }: Reading, kind: Kind): Constraint[] {
  return nodes.flatMap((node) =>
    KEYWORDS_OF[kind]
      .filter((keyword) => (node[keyword] ?? false) !== false)
      .map((keyword) => [keyword, node[keyword]] as const),
  );
}

export function constraintsOf(reading: Reading, kind: Kind): Constraint[] {
  const pick = (node: SchemaObject, ...keywords: string[]) => Object.fromEntries(keywords.map((it) => [it, node[it]]));
  const general = reading.nodes.flatMap((node): Constraint[] => [
    ...(node.not === undefined ? [] : [['not', node.not] as const]),
    ...(node.if === undefined ? [] : [['if', pick(node, 'if', 'then', 'else')] as const]),
    ...(kind === 'array' && 'contains' in node
      ? [['contains', pick(node, 'contains', 'minContains', 'maxContains')] as const]
      : []),
    ...(kind === 'number' && /^int\d/.test(node.format ?? '') ? [['format', node.format] as const] : []),
  ]);
  const all = [
    ...ownConstraints(reading, kind),
    ...general,
    ...reading.skipped.map((union) => ['anyOf', union] as const),
  ];
  return all.filter(([keyword, value], index) => all.findIndex((it) => it[0] === keyword && it[1] === value) === index);
}

/** The constraints that hold whichever of several forms a value has. */
export function sharedConstraints(forms: readonly { constraints: Constraint[] }[]): Constraint[] {
  const isShared = ([keyword, value]: Constraint) =>
    forms.every((form) => form.constraints.some((it) => it[0] === keyword && it[1] === value));
  return forms[0]?.constraints.filter(isShared) ?? [];
}
