// The normal form that every dialect is written from, and that the decoder reads by.
//
// A shape admits at least every value that its schema does, and has at most one way to read any of them: one form for
// arrays, and forms for objects that a value's own keys tell apart. So a null that stands for "left out" is one that no
// reading of the schema accepts, and decoding never has to guess or to search.
import type { Schema } from '../schema.js';

/** Schemas that all apply to one value. A list of terms is their union. */
export type Term = readonly Schema[];

export const KINDS = ['string', 'number', 'boolean', 'null', 'array', 'object'] as const;
export type Kind = (typeof KINDS)[number];

export function kindOf(value: unknown): Kind {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : (typeof value as Kind);
}

export interface Shape {
  /** What it was made from. */
  terms: Term[];
  /** That of the definition that it came from. */
  name?: string;
  scalars: ScalarForm[];
  objects: ObjectForm[];
  list?: ListForm;
  /** Never beside `list`. */
  tuple?: TupleForm;
  /** The kinds of value that have no structure to show, and no form above. */
  opaque: Set<Kind>;
  /** Whether its forms overlap where the schema wants exactly one to fit. */
  isExclusive?: boolean;
}

/** A place for a value: a shape, and what is said of it there. */
export interface Slot {
  shape: Shape;
  /** The schema, if it is just one. */
  source?: Schema;
  title?: string;
  description?: string;
  default?: unknown;
}

/** A keyword that the structure of a form does not express. */
export type Constraint = readonly [keyword: string, value: unknown];

export interface Form {
  /** That of the union's branch that it came from. */
  description?: string;
  constraints: Constraint[];
}

export interface ScalarForm extends Form {
  type: 'string' | 'number' | 'integer' | 'boolean' | 'null';
  values?: unknown[];
  isConst?: boolean;
}

export interface ListForm extends Form {
  items: Slot;
}

export interface TupleForm extends Form {
  positions: Slot[];
  rest?: Slot;
  /** The tuple as an object, with a property for each position and one for the rest. */
  fields: ObjectForm;
}

export interface Property extends Slot {
  isRequired: boolean;
  /** A branch that does not name this key lets it hold anything, so plain arguments may have more here than the shape. */
  isLoose: boolean;
}

export interface ObjectForm extends Form {
  properties: Map<string, Property>;
  /** Neither of these two is set where the schema says nothing of other keys. */
  isClosed: boolean;
  others?: Property;
}

export const REST_FIELD = 'rest';
export const positionField = (index: number): string => `item_${index}`;

export function hasScalar(shape: Shape, type: ScalarForm['type']): boolean {
  return shape.scalars.some((form) => form.type === type);
}

export function admits(shape: Shape, kind: Kind): boolean {
  if (shape.opaque.has(kind)) return true;
  if (kind === 'object') return shape.objects.length > 0;
  if (kind === 'array') return (shape.list ?? shape.tuple) !== undefined;
  return hasScalar(shape, kind) || (kind === 'number' && hasScalar(shape, 'integer'));
}

export function isAnything(shape: Shape): boolean {
  return shape.opaque.size === KINDS.length;
}

/** An object that has only keys of the caller's choice. It is its shape's only object form. */
export function mapOf(shape: Shape): (ObjectForm & { others: Property }) | undefined {
  const [form] = shape.objects;
  return form?.others && form.properties.size === 0 ? (form as ObjectForm & { others: Property }) : undefined;
}

/** Whether all that the shape admits, apart from null, is opaque. */
export function isOnlyOpaque({ opaque, scalars, objects, list, tuple }: Shape): boolean {
  return opaque.size > 0 && objects.length === 0 && !list && !tuple && scalars.every((form) => form.type === 'null');
}
