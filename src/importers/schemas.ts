import { type SchemaObject, type Schemas, SHARED } from '../catalog/schema.js';

/** Puts those of `lines` that say anything before the schema's own description. */
export function described(schema: SchemaObject, ...lines: (string | null | undefined)[]): SchemaObject {
  const description = [...lines, schema.description].filter(Boolean).join('\n');
  return description ? { ...schema, description } : schema;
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
