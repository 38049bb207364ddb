import { canonicalJson } from '../../../../base/json.js';
import type { Schema, SchemaObject } from '../../../../schema/schema.js';

export interface Reading {
  /** All that holds for the value. */
  parts: SchemaObject[];
  /** The branches that were taken, the outermost first. */
  taken: { union: Schema[]; index: number }[];
}

/** One way to enter a value: one type, under one branch of each union. */
export interface Variant extends Reading {
  /** All listed values of a place, with `true`, `false` and `null`, make one `choice`. */
  type: 'string' | 'number' | 'array' | 'object' | 'choice';
  /** No other variant of the place has it. */
  label: string;
  /** Each as canonical JSON, with its title. */
  choices: Map<string, string | undefined>;
}

/** What may be entered at one place. */
export interface Shape {
  /** What holds under every variant. */
  parts: SchemaObject[];
  /** None, if no value is allowed. */
  variants: Variant[];
}

/** The values that the parts give a keyword. */
export function stated<T>({ parts }: { parts: SchemaObject[] }, keyword: string): T[] {
  return parts.map((part) => part[keyword] as T).filter((it) => it !== undefined);
}

/** The values that every `enum` and `const` among the parts allows, if there is one. */
export function listedValues(parts: SchemaObject[]): unknown[] | undefined {
  const [first, ...others] = parts.flatMap((it) => ('const' in it ? [[it.const]] : it.enum ? [it.enum] : []));
  const sets = others.map((values) => new Set(values.map(canonicalJson)));
  return first?.filter((value) => sets.every((it) => it.has(canonicalJson(value))));
}
