import { getOwn, isObject, type JsonObject, setOwn } from '../../base/json.js';
import { writeJson } from '../../base/json-text.js';
import { listOf, show } from '../../base/words.js';
import {
  admits,
  hasScalar,
  isAnything,
  isOnlyOpaque,
  kindOf,
  type ObjectForm,
  type Property,
  positionField,
  REST_FIELD,
  type Shape,
  type Slot,
  type TupleForm,
} from '../../schema/normal-form/shape.js';
import type { Resolve } from '../../schema/references.js';
import type { SchemaObject, Schemas } from '../../schema/schema.js';
import { chooseForm } from '../choose-form.js';
import { refusesKey } from '../providers/index.js';
import type { Rules } from '../rules/rules.js';
import type { Source } from '../source.js';
import { bareMapOf, isTupleBare, type Spelling, suffixFor } from '../spelling.js';
import { sentences, use, type WireNode } from './assemble.js';
import { type Branch, constrained, scalarBranch, sketchTerms } from './words.js';

/** How a value is written at some depth: its schema, and the function that writes it so. */
export interface Plan<Schema = Branch> {
  schema: Schema;
  encode(value: never): unknown;
}

interface Node extends WireNode {
  encode(value: unknown): unknown;
  depth: number;
  /** The deepest level that it reaches. */
  bottom: number;
  /** Whether any of it became JSON text for lack of levels, and so would be written otherwise at another depth. */
  isCut: boolean;
  isFinished: boolean;
  /** The unfinished nodes above it that it leads back to. Elsewhere, those would be a way further down. */
  returnsTo: Set<Node>;
}

/** The wire would have more properties than the provider takes, or write out recurring shapes so often that fewer levels are better. */
export class WireTooLargeError extends Error {}

const NULL: SchemaObject = { type: 'null' };

function closed(properties: Schemas, required = Object.keys(properties)): SchemaObject {
  return { type: 'object', properties, required, additionalProperties: false };
}

/** Plans a strict wire within `deepest` levels. What would lie below them becomes JSON text at the nearest property. */
export class StrictPlanner {
  readonly #known = new Map<Shape, Node[]>();
  /** The nodes being planned, innermost last. */
  readonly #open: Node[] = [];
  #nodesLeft: number;
  #propertiesLeft: number;
  private readonly spelling: Spelling;
  private readonly resolve: Resolve;

  constructor(
    source: Source,
    private readonly rules: Rules,
    private readonly deepest: number,
    /** Plans each shape once, wherever it is used. The result is smallest, but may be deeper than `deepest`. */
    private readonly sharesAll = false,
  ) {
    this.spelling = source.spelling;
    this.resolve = source.resolve;
    this.#propertiesLeft = rules.limits?.properties ?? Number.POSITIVE_INFINITY;
    this.#nodesLeft = 100 + 4 * source.normal.shapeCount;
  }

  root(form: ObjectForm): Plan {
    return this.#object(form, 0) as Plan;
  }

  /** Whether there is room for a level, which is noted in the node being planned. */
  #reach(level: number): boolean {
    const node = this.#open.at(-1);
    if (node && level > this.deepest) node.isCut = true;
    else if (node) node.bottom = Math.max(node.bottom, level);
    return level <= this.deepest;
  }

  /** `depth` is the number of levels above the value. Gives nothing if it does not fit below them. */
  #node(shape: Shape, depth: number): Node | undefined {
    const fits = (node: Node) =>
      this.sharesAll ||
      ([...node.returnsTo].every((above) => this.#open.includes(above)) &&
        (node.isCut ? node.depth === depth : node.bottom - node.depth + depth <= this.deepest));
    const node =
      this.#open.find((it) => it.shape === shape) ?? this.#known.get(shape)?.find(fits) ?? this.#plan(shape, depth);
    const parent = this.#open.at(-1);
    if (!parent) return node;
    if (!node || (node.isFinished && node.isCut)) parent.isCut = true;
    if (node?.isFinished) parent.bottom = Math.max(parent.bottom, node.bottom - node.depth + depth);
    for (const above of node?.isFinished ? node.returnsTo : node ? [node] : [])
      if (above !== parent) parent.returnsTo.add(above);
    return node;
  }

  #plan(shape: Shape, depth: number): Node | undefined {
    if (this.#nodesLeft-- === 0) throw new WireTooLargeError();
    const node: Node = {
      shape,
      depth,
      bottom: depth,
      branches: [],
      encode: (it) => it,
      isCut: false,
      isFinished: false,
      returnsTo: new Set(),
    };
    this.#open.push(node);
    const fits = isOnlyOpaque(shape) ? Object.assign(node, this.#textNode(shape)) : this.#planForms(node);
    this.#open.pop();
    if (!fits) return undefined;
    node.isFinished = true;
    this.#known.set(shape, [...(this.#known.get(shape) ?? []), node]);
    return node;
  }

  #planForms(node: Node): boolean {
    const { shape, depth } = node;
    const map = bareMapOf(shape);
    const objects = shape.objects.map((form) =>
      map ? this.#describe(this.#entries(map.others, depth), form) : this.#object(form, depth),
    );
    const array = shape.list ? [this.#list(shape, depth)] : shape.tuple ? [this.#tuple(shape, shape.tuple, depth)] : [];
    const boxed = shape.opaque.size > 0 ? [this.#box(this.spelling.boxedJson, depth, () => this.#text(shape))] : [];
    const plans = [...objects, ...array, ...boxed];
    if (!plans.every((plan) => plan !== undefined)) return false;

    const scalars = shape.scalars.map((form) => scalarBranch(form, this.rules, this.resolve));
    const branches = [...scalars, ...plans.map((plan) => plan.schema)].sort(
      (a, b) => Number(a.type === 'null') - Number(b.type === 'null'),
    );
    node.branches = branches.length > 0 ? branches : [{ ...NULL, description: 'No value is valid here.' }];
    node.encode = (value) => {
      const form = isObject(value) && chooseForm(shape, value, this.spelling);
      const plan = shape.opaque.has(kindOf(value))
        ? boxed[0]
        : form
          ? objects[shape.objects.indexOf(form)]
          : Array.isArray(value) && array[0];
      return plan ? plan.encode(value as never) : value;
    };
    return true;
  }

  #text(shape: Shape): Plan {
    const kinds = isOnlyOpaque(shape) || shape.opaque.size === 0 ? '' : ` (${listOf([...shape.opaque], 'or')})`;
    const fitting = isAnything(shape) || kinds ? '' : ` that matches ${sketchTerms(shape.terms, this.resolve)}`;
    const words = `JSON text of ${isAnything(shape) ? 'any value' : `a value${kinds}${fitting}`}.`;
    const isConstrained = isAnything(shape) && shape.terms.every((term) => term.length > 0);
    const unenforced = [words, ...(isConstrained ? [`It must match ${sketchTerms(shape.terms, this.resolve)}.`] : [])];
    return { schema: { type: 'string', unenforced }, encode: writeJson };
  }

  #textNode(shape: Shape): Pick<Node, 'shape' | 'branches' | 'encode'> {
    const { schema, encode } = this.#text(shape);
    return { shape, branches: [schema], encode };
  }

  #box(key: string, depth: number, inside: () => Plan | undefined): Plan | undefined {
    const plan = this.#reach(depth + 1) ? inside() : undefined;
    return plan && { schema: closed({ [key]: plan.schema }), encode: (value) => ({ [key]: plan.encode(value) }) };
  }

  /** Adds a form's constraints in words alone, since on the wire it is of another kind than they speak of. */
  #describe(plan: Plan | undefined, form: ObjectForm | TupleForm): Plan | undefined {
    return plan && { ...plan, schema: constrained(plan.schema, form, undefined, this.resolve) };
  }

  #slot(slot: Slot, depth: number): Plan | undefined {
    const node = this.#node(slot.shape, depth);
    return node && { schema: use({ ...slot, node }), encode: (value) => node.encode(value) };
  }

  #list({ list }: Shape, depth: number): Plan | undefined {
    const items = list && this.#reach(depth + 1) ? this.#slot(list.items, depth + 1) : undefined;
    if (!list || !items) return undefined;
    const schema = constrained({ type: 'array', items: items.schema }, list, this.rules, this.resolve);
    return { schema, encode: (value: never[]) => value.map((item) => items.encode(item)) };
  }

  #entries(others: Slot, depth: number): Plan | undefined {
    const value = this.#reach(depth + 2) ? this.#slot(others, depth + 2) : undefined;
    if (!value) return undefined;
    return {
      schema: {
        type: 'array',
        description: 'A map, as a list of entries with distinct keys.',
        items: closed({ key: { type: 'string' }, value: value.schema }),
      },
      encode: (map: JsonObject) => Object.keys(map).map((key) => ({ key, value: value.encode(map[key] as never) })),
    };
  }

  #tuple(shape: Shape, tuple: TupleForm, depth: number): Plan | undefined {
    const { length } = tuple.positions;
    const isShown = ([keyword, value]: readonly [string, unknown]) =>
      (keyword === 'minItems' && (value as number) <= length) || (keyword === 'maxItems' && value === length);
    const planAt = (level: number): Plan | undefined => {
      const fields = this.#object(tuple.fields, level);
      const toFields = (items: unknown[]) => ({
        ...Object.fromEntries(items.slice(0, length).map((item, index) => [positionField(index), item])),
        ...(items.length > length && { [REST_FIELD]: items.slice(length) }),
      });
      const plan = fields && {
        schema: { ...fields.schema, description: 'An array, with a property for each position.' },
        encode: (items: unknown[]) => fields.encode(toFields(items) as never),
      };
      return this.#describe(plan, { ...tuple, constraints: tuple.constraints.filter((it) => !isShown(it)) });
    };
    return isTupleBare(shape) ? planAt(depth) : this.#box(this.spelling.boxedTuple, depth, () => planAt(depth + 1));
  }

  #object(form: ObjectForm, depth: number): Plan | undefined {
    if (!this.#reach(depth + 1)) return undefined;
    this.#propertiesLeft -= form.properties.size;
    if (this.#propertiesLeft < 0) throw new WireTooLargeError();
    const fields = [...form.properties].map(([name, property]) => ({
      name,
      property,
      ...this.#property(name, property, depth + 1),
    }));
    const others = form.others && this.#others(form.others, depth + 1);
    const all = [...fields, ...(others ? [{ ...others, property: undefined }] : [])];
    const required = all.filter(({ property }) => this.rules.allRequired || property?.isRequired).map(({ key }) => key);
    const schema = closed(Object.fromEntries(all.map(({ key, schema }) => [key, schema])), required);

    const encode = (value: JsonObject): JsonObject => {
      const wire: JsonObject = {};
      // What the wire does not offer is carried as it is: it will not fit, but it is not lost.
      const extras: JsonObject = Object.fromEntries(Object.entries(value).filter(([key]) => !form.properties.has(key)));
      for (const { name, property, key, encode, leftOut } of fields) {
        const given = getOwn<unknown>(value, name);
        if (given === undefined) {
          if (leftOut) setOwn(wire, key, leftOut());
        } else if (property.isLoose && !admits(property.shape, kindOf(given))) setOwn<unknown>(wire, name, given);
        else setOwn(wire, key, encode(given as never));
      }
      if (!others) return { ...wire, ...extras };
      return this.rules.allRequired || Object.keys(extras).length > 0
        ? { ...wire, [others.key]: others.encode(extras as never) }
        : wire;
    };
    return { schema: constrained(schema, form, undefined, this.resolve), encode };
  }

  #property(name: string, property: Property, depth: number): Plan & { key: string; leftOut?: () => unknown } {
    const { shape, isRequired, isLoose } = property;
    const { spelling, rules } = this;
    const needsStandIn = rules.allRequired === true && !isRequired;
    const isNullValue = hasScalar(shape, 'null');
    const hasRoom = !(needsStandIn && isNullValue) || isOnlyOpaque(shape) || this.#reach(depth + 1);
    const planned = hasRoom && !isOnlyOpaque(shape) ? this.#node(shape, depth) : undefined;
    const node = planned ?? this.#textNode(shape);

    // In a loose property a stand-in null could be valid data, so its key must say that it is on the wire.
    const suffix = planned ? (suffixFor(shape) ?? (isLoose && needsStandIn ? 'value' : undefined)) : 'json';
    const isRefused = refusesKey(rules, name);
    const key = suffix || isRefused ? spelling.keyFor(name, suffix ?? 'key') : name;
    const usesMarker = needsStandIn && planned !== undefined && isNullValue;
    const marker = closed({ [spelling.omit]: { type: 'boolean', const: true } });
    const hints = [
      ...(key.startsWith(name) ? [] : [`This is ${show(name)}.`]),
      ...(usesMarker ? [`Null is a value here: to leave it out, send {"${spelling.omit}":true}.`] : []),
      ...(needsStandIn && !usesMarker ? ['Send null to leave it out.'] : []),
    ];
    const also = needsStandIn ? [usesMarker ? marker : NULL] : [];
    return {
      key,
      schema: use({ ...property, node, also, hints, isPlain: !suffix && typeof property.default !== 'object' }),
      encode: (value) => node.encode(value),
      leftOut: needsStandIn ? () => (usesMarker ? { [spelling.omit]: true } : null) : undefined,
    };
  }

  #others(others: Property, depth: number): Plan & { key: string } {
    const entries = isAnything(others.shape) ? undefined : this.#entries(others, depth);
    if (entries)
      return {
        ...entries,
        key: this.spelling.otherEntries,
        schema: { ...entries.schema, description: sentences('Any other keys', entries.schema.description) },
      };
    const fitting = isAnything(others.shape)
      ? ''
      : `, whose values match ${sketchTerms(others.shape.terms, this.resolve)}`;
    const words = `JSON text of an object with any other keys${fitting}, or {} for none.`;
    return { key: this.spelling.otherJson, schema: { type: 'string', unenforced: [words] }, encode: writeJson };
  }
}
