import type { JsonObject } from '../base/json.js';
import { findExcess, parseJson } from '../base/json-text.js';
import { SHARED } from '../schema/references.js';
import type { Schema, SchemaObject, Schemas } from '../schema/schema.js';

/** Puts those of `lines` that say anything before the schema's own description. */
export function described(schema: SchemaObject, ...lines: (string | null | undefined)[]): SchemaObject {
  const description = [...lines, schema.description].filter(Boolean).join('\n');
  return description ? { ...schema, description } : schema;
}

/** What OpenAPI 3.0 means by `nullable`. */
export function orNull(schema: SchemaObject): SchemaObject {
  const { description, ...rest } = schema;
  if (rest.$ref || rest.allOf || rest.anyOf || rest.oneOf || rest.not || 'const' in rest)
    return { ...(description && { description }), anyOf: [rest, { type: 'null' }] };
  const types = schema.type && [...new Set([schema.type, 'null' as const].flat())];
  return {
    ...schema,
    ...(types && { type: types }),
    ...(schema.enum && !schema.enum.includes(null) && { enum: [...schema.enum, null] }),
  };
}

/** The keywords for a tuple that is written as before 2020-12, if there is one. */
export function tupleOf({ items, additionalItems }: JsonObject): SchemaObject | undefined {
  return Array.isArray(items) ? { prefixItems: items, items: (additionalItems ?? true) as Schema } : undefined;
}

/** Whether a value holds an integer beyond 2^53, which is no longer the one that the source gave. */
export function isRounded(value: unknown): boolean {
  return findExcess(parseJson(JSON.stringify(value)))?.kind === 'number';
}

/** The schemas that an API's operations share, each built when it is first referred to. */
export class SharedSchemas {
  readonly all: Schemas = {};
  readonly #queue: [name: string, build: () => SchemaObject][] = [];

  refer(name: string, build: () => SchemaObject): SchemaObject {
    if (!Object.hasOwn(this.all, name)) {
      // The name is taken first, since a type may hold itself.
      this.all[name] = true;
      if (this.#queue.push([name, build]) === 1) this.#buildAll();
    }
    return { $ref: SHARED + name };
  }

  /** A queue and not recursion, as a chain of types may be longer than the stack is deep. */
  #buildAll(): void {
    for (const [name, build] of this.#queue) this.all[name] = build();
    this.#queue.length = 0;
  }
}
